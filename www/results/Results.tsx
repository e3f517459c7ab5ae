import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { AnalysisPart, Estimates } from "segfair";
import { Notice } from "../components/Notice";
import { CaseList } from "./CaseList";
import { Charts, type OpenCases } from "./Charts";
import { Controls } from "./Controls";
import { Disclosure } from "./Disclosure";
import { Exports } from "./Exports";
import { ScoreTable } from "./ScoreTable";
import { analysisOptions, ask, type CaseSelection, problem, reportProblem, shown, study } from "./state";
import { useAnswer } from "./useAnswer";
import "./results.css";

interface PartProps {
  estimates: Estimates;
  index: number;
  part: AnalysisPart;
  isResampled: boolean;
  onOpen: OpenCases;
}

function Part({ estimates, index, part, isResampled, onOpen }: PartProps): JSX.Element {
  const { title, sentences, tables } = part.section;
  const [main, ...details] = tables;
  const [verdict, ...remarks] = sentences;
  const awaitsIntervals = !isResampled && estimates.overview.options.resamples !== 0;
  const hasGap = part.breakdown.scores.some(({ disparity }) => disparity?.test?.verdict === "gap");
  // Charts take longer to draw than tables, so the last ones stay until the new intervals are there.
  const charts = useRef<JSX.Element>(null);
  if (isResampled && (index > 0 || estimates.parts.length === 1)) {
    charts.current = <Charts estimates={estimates} part={index} breakdown={part.breakdown} onOpen={onOpen} />;
  } else if (isResampled) charts.current = null;
  return (
    <section class="attribute" aria-label={title} aria-busy={!isResampled}>
      <h2>{title}</h2>
      {index > 0 && (verdict ?? awaitsIntervals) && (
        <p class={`verdict ${hasGap ? "gap" : ""}`}>{verdict ?? <span class="muted">Resampling patients…</span>}</p>
      )}
      {main && <ScoreTable table={main} awaitsIntervals={awaitsIntervals} onOpen={onOpen} />}
      {remarks.map((remark) => (
        <p key={remark}>{remark}</p>
      ))}
      <div inert={!isResampled}>{charts.current}</div>
      <Disclosure
        summary={index > 0 ? "Counts, tests, differences and sizes" : "Counts, changes between methods and sizes"}
      >
        {details.map((table) => (
          <div key={table.title}>
            <h3>{table.title}</h3>
            <ScoreTable table={table} onOpen={onOpen} />
          </div>
        ))}
      </Disclosure>
    </section>
  );
}

/** Redrawn only when its own part changes. */
function StablePart({ estimates, index, part, isResampled, onOpen }: PartProps): JSX.Element {
  return useMemo(
    () => <Part {...{ estimates, index, part, isResampled, onOpen }} />,
    [estimates, index, part, isResampled, onOpen],
  );
}

function ConventionEffects({ estimates }: { estimates: Estimates }): JSX.Element {
  const section = useAnswer(() => ask("conventions"), [estimates]);
  return (
    <>
      {section?.sentences.map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      {section?.tables.map((table) => (
        <div key={table.title}>
          <h3>{table.title}</h3>
          <ScoreTable table={table} />
        </div>
      ))}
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
  const { estimates, resampled = [] } = shown.value ?? {};
  const doneCount = resampled.filter(Boolean).length;
  const parts = estimates?.parts.map((part, index) => (
    <StablePart
      key={index === 0 ? 0 : `by ${part.breakdown.attribute}`}
      {...{ estimates, index, onOpen }}
      part={resampled[index] ?? part}
      isResampled={resampled[index] !== undefined}
    />
  ));
  return (
    <div class="results">
      <div class="row results-heading">
        <p>
          {study.value.synthetic && <span class="badge">Synthetic data</span>} {estimates?.cohort}{" "}
          <span class="muted" role="status">
            {!estimates && !problem.value && "Making the tables…"}
            {doneCount < resampled.length && `Resampling: ${doneCount} of ${resampled.length} tables done.`}
          </span>
        </p>
        <Exports />
      </div>
      {estimates && <Controls estimates={estimates} />}
      {problem.value && (
        <Notice tone="error">
          {problem.value}.{" "}
          <button
            class="link"
            onClick={() => (analysisOptions.value = estimates ? { ...estimates.overview.options } : {})}
          >
            {estimates ? "Keep the tables as they are" : "Use the default choices"}
          </button>
        </Notice>
      )}
      {parts && [...parts.slice(1), parts[0]]}
      {estimates && (
        <>
          <Disclosure summary="What the conventions change">
            <ConventionEffects estimates={estimates} />
          </Disclosure>
          <Disclosure summary={`All ${study.value.scores.length.toLocaleString("en")} per-case scores`}>
            <CaseList estimates={estimates} rowCount={study.value.scores.length} onOpenCases={onOpenCases} />
          </Disclosure>
          <Disclosure summary="Methods, in a paragraph">
            <p class="methods-paragraph">{estimates.methods_paragraph}</p>
          </Disclosure>
        </>
      )}
    </div>
  );
}
