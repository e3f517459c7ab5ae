import type { JSX } from "preact";
import { formatCount } from "../components/count";
import { Notice } from "../components/Notice";
import { Progress } from "../components/Progress";
import { ShortList } from "../components/Scroll";
import { Findings } from "./Findings";
import { Groups } from "./Groups";
import { Inputs } from "./Inputs";
import { Projection } from "./Projection";
import "./quality.css";
import { Scores } from "./Scores";
import * as state from "./state";
import { TrainingSetNote } from "./TrainingSetNote";

const listedProblems = 100;

function Unreadable(): JSX.Element | null {
  const problems = state.unreadable.value;
  if (problems.length === 0) return null;
  return (
    <Notice tone="error">
      <p>
        <strong>Files that give no sample: {formatCount(problems.length)}.</strong> You can go on without them, and the
        result will name them. If they are failed generations, that flatters the generator.
      </p>
      <ShortList label="Files that give no sample">
        {problems.slice(0, listedProblems).map(({ path, cause }, index) => (
          <li key={index}>
            <code>{path}</code>: {cause}
          </li>
        ))}
        {problems.length > listedProblems && <li>and {formatCount(problems.length - listedProblems)} more</li>}
      </ShortList>
      <button onClick={state.leaveOutUnreadable}>Go on without them</button>
    </Notice>
  );
}

function MissingSet(): JSX.Element | null {
  const [side, other] = state.sides.filter((own) => !state.sources.value[own]);
  return side && !other ? <Notice>The comparison starts once the {side} set is here too.</Notice> : null;
}

export function QualityView(): JSX.Element {
  const [compared, progress, projection] = [state.compared.value, state.progress.value, state.projection.value];
  return (
    <div class="quality">
      <h1>Are the generated images like the real ones?</h1>
      <p class="lead">
        Compare a generated set with a real one, overall and for each group of patients. Every score stands beside what
        a second real set of the same size would get.
      </p>
      <Inputs />
      <div class="pinned">
        {progress && <Progress state={progress} onCancel={state.cancel} />}
        {state.error.value && <Notice tone="error">{state.error.value}</Notice>}
      </div>
      {state.wasCancelled.value && (
        <Notice>
          Cancelled. Images that were already read are kept. <button onClick={state.compare}>Go on</button>
        </Notice>
      )}
      <MissingSet />
      <Unreadable />
      {!compared && <TrainingSetNote />}
      {compared && (
        <>
          <Scores compared={compared} />
          <Groups summary={compared.summary} />
          <Findings compared={compared} />
          {projection && <Projection summary={compared.summary} projection={projection} />}
        </>
      )}
    </div>
  );
}
