import type { JSX } from "preact";
import type { CheckReport } from "segfair";
import { Select } from "../results/Select";
import { study } from "../results/state";
import { compareCohort, comparesCohort, methodRows } from "./state";

/** Offers to hold the tables against the cohort that was scored in this page. */
export function CohortChoice({ report }: { report: CheckReport }): JSX.Element {
  if (!study.value) {
    return (
      <p class="muted">
        If you have the masks, <a href="#score">score them</a> and come back to compare them with the table, cell by
        cell.
      </p>
    );
  }
  const { methods, case_ids, synthetic } = study.value;
  const printed = [...new Set(report.tables.flatMap(({ scores }) => scores.map(({ method }) => method)))];
  return (
    <div class="panel">
      <label>
        <input
          type="checkbox"
          checked={comparesCohort.value}
          onChange={({ currentTarget }) => compareCohort(currentTarget.checked)}
        />{" "}
        Compare with the {case_ids.length} {synthetic && "synthetic "}cases scored in this page
      </label>
      {comparesCohort.value && (
        <>
          <div class="row">
            {methods.map((method, index) => (
              <Select
                key={method}
                label={`Rows for ${method}`}
                value={methodRows.value[index] ?? method}
                choices={[
                  [method, "Those of the same name"],
                  ...printed
                    .filter((name) => name !== method)
                    .map((name): [string, string] => [name, name || "Unnamed"]),
                ]}
                onValue={(name) => compareCohort(true, { ...methodRows.value, [index]: name })}
              />
            ))}
          </div>
          <p class="muted">Under each score that the cohort has stands the printed value minus the cohort’s.</p>
        </>
      )}
    </div>
  );
}
