// What stands in the way, what is proposed, and the button that scores.
import type { JSX } from "preact";
import type { Choices, Plan, Problem } from "segfair/internal";
import { countOf } from "../../components/count";
import { Notice } from "../../components/Notice";
import { adviceOn, causeOf } from "../../components/problem";
import { confirmAndScore, doubt } from "../state";
import { DoubtNotice } from "./DoubtNotice";
import { resizes } from "./Geometry";
import { keepNumbers } from "./meanings";
import { missingRules } from "./MissingChoice";
import { RemedyLink } from "./RemedyLink";

/** What confirming does, where the cause does not say. */
function proposed({ remedy }: Problem, confirmed: Choices): string | undefined {
  switch (remedy?.kind) {
    case "missing":
      return confirmed.missing && missingRules[confirmed.missing];
    case "resize":
    case "place":
      return resizes.find(([resize]) => resize === confirmed.resize)?.[1];
    case "transpose":
      return "Read arrays x first, as from nibabel";
    case "anatomy":
      return "Score them as cup, rim and disc";
    default:
      return undefined;
  }
}

function Proposal({ question, confirmed }: { question: Problem; confirmed: Choices }): JSX.Element {
  const [cause, answer] = [causeOf(question), proposed(question, confirmed)];
  return (
    <Notice tone="warning">
      {cause.endsWith("?") ? cause : `${cause}.`}{" "}
      {answer && `Proposed: ${answer.charAt(0).toLowerCase()}${answer.slice(1)}. `}
      {question.remedy?.kind === "anatomy" ? (
        <button onClick={keepNumbers}>No, keep the numbers</button>
      ) : (
        <RemedyLink remedy={question.remedy} />
      )}
    </Notice>
  );
}

export function Verdict({ plan, onBack }: { plan: Plan; onBack: (() => void) | undefined }): JSX.Element {
  const { obstacles, questions, case_count, sides, confirmed } = plan;
  if (doubt.value) return <DoubtNotice {...doubt.value} />;
  return (
    <>
      {/* In sight, since the control that caused one may be far below. */}
      <div class="pinned obstacles">
        {obstacles.map((obstacle) => (
          <Notice key={causeOf(obstacle)} tone={sides.length > 0 ? "error" : "info"}>
            {causeOf(obstacle)}. {obstacle.remedy && `${adviceOn(obstacle.remedy)}. `}
            {sides.length > 0 && <RemedyLink remedy={obstacle.remedy} />}
          </Notice>
        ))}
      </div>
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
