import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { AnalysisOptions, CaseSelection } from "segfair/internal";
import { formatCount } from "../../components/count";
import { Notice } from "../../components/Notice";
import { CaseList } from "./CaseList";
import type { OpenCases } from "./Charts";
import { Controls } from "./controls/Controls";
import { Detail } from "./Detail";
import { Disclosure } from "./Disclosure";
import { Exports } from "./Exports";
import { Overview } from "./Overview";
import { TitledTables } from "./ScoreTable";
import { analysisOptions, ask, problem, reportProblem, scoreCount, shown, study } from "./state";
import { useAnswer } from "./useAnswer";
import "./results.css";

function ConventionEffects({ chosen }: { chosen: AnalysisOptions }): JSX.Element {
  const section = useAnswer(() => ask("conventions"), [chosen]);
  return (
    <>
      {section?.sentences.map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      <TitledTables tables={section?.tables ?? []} />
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
  const now = shown.value;
  return (
    <div class="results">
      <div class="row results-heading">
        <p>
          {study.value.synthetic && <span class="badge">Synthetic data</span>} {now?.summary.cohort}{" "}
          <span class="muted" role="status">
            {!now && !problem.value && "Making the tables…"}
          </span>
        </p>
        <Exports />
      </div>
      {now && <Controls {...now} />}
      {problem.value && (
        <Notice tone="error">
          {problem.value}.{" "}
          <button class="link" onClick={() => (analysisOptions.value = { ...shown.value?.chosen })}>
            {now ? "Keep the tables as they are" : "Use the default choices"}
          </button>
        </Notice>
      )}
      {now && (
        <>
          <Overview {...now} onOpen={onOpen} />
          <Detail {...now} onOpen={onOpen} />
          <Disclosure summary="What the conventions change">
            <ConventionEffects chosen={now.chosen} />
          </Disclosure>
          <Disclosure summary={`All ${formatCount(scoreCount.value)} per-case scores`}>
            <CaseList chosen={now.chosen} rowCount={scoreCount.value} onOpenCases={onOpenCases} />
          </Disclosure>
          <Disclosure summary="Methods, in a paragraph">
            <p class="methods-paragraph">{now.summary.methods_paragraph}</p>
          </Disclosure>
        </>
      )}
    </div>
  );
}
