import type { JSX } from "preact";
import type { CheckReport } from "segfair/internal";
import { Checkbox } from "../components/Checkbox";
import { formatCount } from "../components/count";
import { type Option, Select } from "../components/Select";
import { cohort, compareCohort, comparesCohort, methodRows } from "./state";

/** Offers to hold the tables against the cohort that was scored in this page. */
export function CohortChoice({ report }: { report: CheckReport }): JSX.Element {
  if (!cohort.value) {
    return (
      <p class="muted">
        If you have the masks, <a href="#score">score them</a> and come back to compare them with the table, cell by
        cell.
      </p>
    );
  }
  const { methods, case_ids, synthetic } = cohort.value.study;
  const printed = [...new Set(report.tables.flatMap(({ scores }) => scores.map(({ method }) => method)))];
  return (
    <div class="panel">
      <Checkbox checked={comparesCohort.value} onChange={compareCohort}>
        Compare with the {formatCount(case_ids.length)} {synthetic && "synthetic "}cases scored in this page
      </Checkbox>
      {comparesCohort.value && (
        <>
          <div class="row">
            {methods.map((method, index) => (
              <Select
                key={method}
                label={`Rows for ${method}`}
                value={methodRows.value[index] ?? method}
                options={[
                  [method, "Those of the same name"],
                  ...printed.filter((name) => name !== method).map((name): Option<string> => [name, name || "Unnamed"]),
                ]}
                onChange={(name) => compareCohort(true, { ...methodRows.value, [index]: name })}
              />
            ))}
          </div>
          <p class="muted">Under each score that the cohort has stands the printed value minus the cohort’s.</p>
        </>
      )}
    </div>
  );
}
