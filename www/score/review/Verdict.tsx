// What stands in the way, what is proposed, and the button that scores.
import type { JSX } from "preact";
import type { Plan, Question, Topic } from "segfair";
import { countOf } from "../../components/count";
import { Notice } from "../../components/Notice";
import { confirmAndScore } from "../state";
import { missingRules } from "./MissingChoice";
import { focusSection, type SectionTitle } from "./Section";

const answeredIn: Record<Topic, SectionTitle> = {
  roles: "Sets",
  axes: "Labels",
  labels: "Labels",
  missing: "Pairs",
  table: "Case table",
  resize: "Size and spacing",
  transpose: "Size and spacing",
};

function Proposal({ topic, text, confirmed }: Question & Pick<Plan, "confirmed">): JSX.Element {
  return (
    <Notice tone="warning">
      {text}.{" "}
      {topic === "missing" && confirmed.missing && `Proposed: ${missingRules[confirmed.missing].toLowerCase()}. `}
      <button class="link" onClick={() => focusSection(answeredIn[topic])}>
        Change under {answeredIn[topic]}
      </button>
    </Notice>
  );
}

export function Verdict({ plan, onBack }: { plan: Plan; onBack: (() => void) | undefined }): JSX.Element {
  const { obstacles, questions, case_count, sides, confirmed } = plan;
  return (
    <>
      {obstacles.map((text) => (
        <Notice key={text} tone={sides.length > 0 ? "error" : "info"}>
          {text}.
        </Notice>
      ))}
      {questions.map((question) => (
        <Proposal key={question.text} {...question} confirmed={confirmed} />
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
