// What the scores hold against the way that the files were read. The user decides which is at fault.
import type { JSX } from "preact";
import type { Doubt } from "segfair/internal";
import { Notice } from "../../components/Notice";
import { causeOf } from "../../components/problem";
import { keepReading, scoreWith } from "../state";
import { RemedyLink } from "./RemedyLink";

export function DoubtNotice({ problem, proposal }: Doubt): JSX.Element {
  const other = problem.remedy?.kind === "doubt" ? problem.remedy.other : undefined;
  return (
    <Notice tone="warning">
      <strong>The scores speak against this reading.</strong> {causeOf(problem)}. <RemedyLink remedy={other} />
      <div class="row answers" role="group" aria-label="Answers">
        {proposal && (
          <button class="primary" onClick={() => scoreWith(proposal)}>
            {other?.kind === "ignore_label" ? `Ignore ${other.label} and score again` : "Read them so and score again"}
          </button>
        )}
        <button onClick={keepReading}>The model really is that bad</button>
      </div>
    </Notice>
  );
}
