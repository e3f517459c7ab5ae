// What stands in the way, what is proposed, and the button that scores.
import type { JSX } from "preact";
import type { Plan, Problem } from "segfair/internal";
import { countOf } from "../../components/count";
import { Notice } from "../../components/Notice";
import { adviceOn, causeOf } from "../../components/problem";
import { confirmAndScore } from "../state";
import { missingRules } from "./MissingChoice";
import { RemedyLink } from "./RemedyLink";

function Proposal({ question, confirmed }: { question: Problem } & Pick<Plan, "confirmed">): JSX.Element {
  const proposed = question.remedy?.kind === "missing" && confirmed.missing;
  return (
    <Notice tone="warning">
      {causeOf(question)}. {proposed && `Proposed: ${missingRules[proposed].toLowerCase()}. `}
      <RemedyLink remedy={question.remedy} />
    </Notice>
  );
}

export function Verdict({ plan, onBack }: { plan: Plan; onBack: (() => void) | undefined }): JSX.Element {
  const { obstacles, questions, case_count, sides, confirmed } = plan;
  return (
    <>
      {obstacles.map((obstacle) => (
        <Notice key={causeOf(obstacle)} tone={sides.length > 0 ? "error" : "info"}>
          {causeOf(obstacle)}. {obstacle.remedy && `${adviceOn(obstacle.remedy)}. `}
          {sides.length > 0 && <RemedyLink remedy={obstacle.remedy} />}
        </Notice>
      ))}
      {questions.map((question) => (
        <Proposal key={causeOf(question)} {...{ question, confirmed }} />
      ))}
      {obstacles.length === 0 && (
        <div class="row pinned review-actions">
          {onBack ? (
            <button class="primary" onClick={onBack}>
              Back to the results
            </button>
          ) : (
            <button class="primary" onClick={confirmAndScore}>
              {questions.length > 0 ? "Confirm and score" : "Score"} {countOf(case_count, "case")}
            </button>
          )}
          <span class="muted">
            {onBack ? "After a change, the cases are scored again." : "Check what was understood below."}
          </span>
        </div>
      )}
    </>
  );
}
