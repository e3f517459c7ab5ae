// Merging a column's groups, and leaving some out.
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { AnalysisOptions, ChosenGroups, ColumnChoice } from "segfair/internal";
import { Checkbox, toggled } from "../../../components/Checkbox";
import { analysisOptions, choose } from "../state";

const kinds = [
  ["merged_groups", "Merge", "Merged", 2],
  ["left_out_groups", "Leave out", "Left out", 1],
] as const;

/** For when a column's groups change, as with new bins. */
export function withoutGroupChoices(column: string): AnalysisOptions {
  const others = (chosen: ChosenGroups[] = []): ChosenGroups[] => chosen.filter((of) => of.column !== column);
  const { merged_groups, left_out_groups } = analysisOptions.peek();
  return { merged_groups: others(merged_groups), left_out_groups: others(left_out_groups) };
}

export function ColumnGroups({ name: column, groups }: ColumnChoice): JSX.Element {
  const ticked = useSignal<string[]>([]);
  const chosen = groups.filter((group) => ticked.value.includes(group));
  const options = analysisOptions.value;
  function add(kind: (typeof kinds)[number][0]): void {
    choose({ [kind]: [...(options[kind] ?? []), { column, groups: chosen }] });
    ticked.value = [];
  }
  return (
    <div class="row" role="group" aria-label={`Groups of ${column}`}>
      <strong>{column}</strong>
      {groups.map((group) => (
        <Checkbox
          key={group}
          class="chip"
          checked={chosen.includes(group)}
          onChange={(isOn) => (ticked.value = toggled(chosen, group, isOn))}
        >
          {group}
        </Checkbox>
      ))}
      {kinds.map(([kind, action, , fewest]) => (
        <button key={kind} disabled={chosen.length < fewest} onClick={() => add(kind)}>
          {action}
        </button>
      ))}
      {kinds.map(([kind, , done]) =>
        options[kind]
          ?.filter((set) => set.column === column)
          .map((set) => (
            <span key={set.groups.join()}>
              {done}: {set.groups.join(", ")}.{" "}
              <button class="link" onClick={() => choose({ [kind]: options[kind]?.filter((other) => other !== set) })}>
                Undo
              </button>
            </span>
          )),
      )}
    </div>
  );
}
