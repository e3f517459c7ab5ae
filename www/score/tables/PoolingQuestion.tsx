// What keeps score tables from being pooled, with the answers as buttons.
import type { JSX } from "preact";
import type { PoolOptions, Problem, Remedy } from "segfair/internal";
import { Notice } from "../../components/Notice";
import { adviceOn, causeOf } from "../../components/problem";
import { missingRules } from "../review/MissingChoice";
import { choosePooling, poolOptions } from "../state";

type Answer = [text: string, changes: PoolOptions];

function answersTo(remedy: Remedy): Answer[] {
  switch (remedy.kind) {
    case "rename": {
      const pairs = remedy.proposal.map(({ from, to }) => `${from} is ${to}`);
      const renames = [...(poolOptions.value.renames ?? []), ...remedy.proposal];
      const same: Answer[] = pairs.length > 0 ? [[`Yes, ${pairs.join(", ")}`, { renames }]] : [];
      return remedy.of === "structure" ? [...same, ["No, they are different", { distinct_structures: true }]] : same;
    }
    case "missing":
      return [
        [missingRules.zero, { missing_as_zero: true }],
        [missingRules.skip, { missing_as_zero: false }],
      ];
    case "sites":
      return [["Each table is a site", { separate_sites: true }]];
    case "id_column":
      return remedy.options.map((id_column) => [id_column, { id_column }]);
    default:
      return [];
  }
}

export function PoolingQuestion({ problem }: { problem: Problem }): JSX.Element {
  const { remedy } = problem;
  const answers = remedy ? answersTo(remedy) : [];
  return (
    <Notice tone={answers.length > 0 ? "warning" : "error"}>
      {causeOf(problem)}. {remedy && `${adviceOn(remedy)}.`}
      {answers.length > 0 && (
        <div class="row answers" role="group" aria-label="Answers">
          {answers.map(([text, changes]) => (
            <button key={text} onClick={() => choosePooling(changes)}>
              {text}
            </button>
          ))}
        </div>
      )}
    </Notice>
  );
}
