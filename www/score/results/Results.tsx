import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { AnalysisPart, CaseSelection, Estimates, ReportSection, ReportTable } from "segfair/internal";
import { formatCount } from "../../components/count";
import { Notice } from "../../components/Notice";
import { CaseList } from "./CaseList";
import { Charts, type OpenCases } from "./Charts";
import { Controls } from "./Controls";
import { Disclosure } from "./Disclosure";
import { Exports } from "./Exports";
import { ScoreTable } from "./ScoreTable";
import { analysisOptions, ask, problem, reportProblem, scoreCount, shown, study } from "./state";
import { useAnswer } from "./useAnswer";
import "./results.css";

interface PartProps {
  estimates: Estimates;
  index: number;
  /** With the main table only, until `part` has arrived. */
  section: ReportSection;
  part: AnalysisPart | undefined;
  onOpen: OpenCases;
}

function Tables({ tables, onOpen }: { tables: ReportTable[]; onOpen?: OpenCases }): JSX.Element[] {
  return tables.map((table) => (
    <div key={table.title}>
      <h3>{table.title}</h3>
      <ScoreTable table={table} onOpen={onOpen} />
    </div>
  ));
}

function Part({ estimates, index, section, part, onOpen }: PartProps): JSX.Element {
  const [main, ...details] = section.tables;
  const [verdict, ...remarks] = index > 0 ? section.sentences : [undefined, ...section.sentences];
  const awaitsIntervals = section === estimates.sections[index] && estimates.overview.options.resamples !== 0;
  const hasGap = part?.breakdown.scores.some(({ disparity }) => disparity?.test?.verdict === "gap");
  // Keeping the same elements spares Preact from comparing hundreds of cells and redrawing charts.
  const table = useMemo(
    () => main && <ScoreTable table={main} awaitsIntervals={awaitsIntervals} onOpen={onOpen} />,
    [main, awaitsIntervals, onOpen],
  );
  const charts = useRef<{ part: AnalysisPart; element: JSX.Element | false }>(null);
  if (part && part !== charts.current?.part) {
    const hasCharts = estimates.overview.cases > 1 && (index > 0 || estimates.sections.length === 1);
    const element = hasCharts && (
      <Charts estimates={estimates} part={index} breakdown={part.breakdown} onOpen={onOpen} />
    );
    charts.current = { part, element };
  }
  return (
    <section class="attribute" aria-label={section.title} aria-busy={!part}>
      <h2>{section.title}</h2>
      {index > 0 && (verdict ?? awaitsIntervals) && (
        <p class={`verdict ${hasGap ? "gap" : ""}`}>
          {part ? verdict : <span class="muted">Resampling patients…</span>}
        </p>
      )}
      {remarks.map((remark) => (
        <p key={remark} class="remark">
          {remark}
        </p>
      ))}
      {table}
      <div inert={section === estimates.sections[index]}>{charts.current?.element}</div>
      <Disclosure
        summary={index > 0 ? "Counts, tests, differences and sizes" : "Counts, changes between methods and sizes"}
      >
        {part ? <Tables tables={details} onOpen={onOpen} /> : <p class="muted">Resampling patients…</p>}
      </Disclosure>
    </section>
  );
}

function ConventionEffects({ estimates }: { estimates: Estimates }): JSX.Element {
  const section = useAnswer(() => ask("conventions"), [estimates]);
  return (
    <>
      {section?.sentences.map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      <Tables tables={section?.tables ?? []} />
    </>
  );
}

export function Results({ onOpenCases }: { onOpenCases: (selection: CaseSelection) => void }): JSX.Element | null {
  const latestOnOpenCases = useRef(onOpenCases);
  latestOnOpenCases.current = onOpenCases;
  const onOpen = useMemo<OpenCases>(
    () => (query, onlyId) =>
      void ask("cases", query, onlyId).then((found) => latestOnOpenCases.current(found), reportProblem),
    [],
  );
  if (!study.value) return null;
  const { estimates, parts = [], earlierParts = [] } = shown.value ?? {};
  const doneCount = parts.filter(Boolean).length;
  const sections = estimates?.sections.map((section, index) => (
    <Part
      key={index === 0 ? 0 : JSON.stringify(estimates.overview.options.attributes?.[index - 1])}
      {...{ estimates, index, onOpen }}
      section={(parts[index] ?? earlierParts[index])?.section ?? section}
      part={parts[index]}
    />
  ));
  return (
    <div class="results">
      <div class="row results-heading">
        <p>
          {study.value.synthetic && <span class="badge">Synthetic data</span>} {estimates?.cohort}{" "}
          <span class="muted" role="status">
            {!estimates && !problem.value && "Making the tables…"}
            {doneCount < parts.length && `Resampling: ${doneCount} of ${parts.length} tables done.`}
          </span>
        </p>
        <Exports />
      </div>
      {estimates && <Controls estimates={estimates} />}
      {problem.value && (
        <Notice tone="error">
          {problem.value}.{" "}
          <button class="link" onClick={() => (analysisOptions.value = { ...shown.value?.chosen })}>
            {estimates ? "Keep the tables as they are" : "Use the default choices"}
          </button>
        </Notice>
      )}
      {sections && [...sections.slice(1), sections[0]]}
      {estimates && (
        <>
          <Disclosure summary="What the conventions change">
            <ConventionEffects estimates={estimates} />
          </Disclosure>
          <Disclosure summary={`All ${formatCount(scoreCount.value)} per-case scores`}>
            <CaseList estimates={estimates} rowCount={scoreCount.value} onOpenCases={onOpenCases} />
          </Disclosure>
          <Disclosure summary="Methods, in a paragraph">
            <p class="methods-paragraph">{estimates.methods_paragraph}</p>
          </Disclosure>
        </>
      )}
    </div>
  );
}
