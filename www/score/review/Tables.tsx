import type { JSX } from "preact";
import type { Plan, TableChoice } from "segfair";
import { choices, choose } from "../state";
import { Select } from "./Select";

function chooseTable(changed: TableChoice): void {
  choose({ tables: [...(choices.value.tables ?? []).filter(({ path }) => path !== changed.path), changed] });
}

export function Tables({ tables, case_count }: Plan): JSX.Element {
  return (
    <>
      <h2>Case table</h2>
      {tables.length === 0 && <p class="muted">None was dropped. FairSeg’s .npz files bring their own attributes.</p>}
      {tables.map(({ path, columns, is_used, id_column, matched_count }) => (
        <div key={path} class="row table-choice">
          <label>
            <input
              type="checkbox"
              checked={is_used}
              onChange={({ currentTarget }) => chooseTable({ path, is_used: currentTarget.checked })}
            />{" "}
            <b>{path}</b>
          </label>
          {is_used && (
            <Select<string | undefined>
              label="Id column"
              value={id_column}
              options={[[undefined, "Not found"] as const, ...columns.map((column) => [column, column] as const)].slice(
                id_column ? 1 : 0,
              )}
              onChange={(column) => chooseTable({ path, is_used, id_column: column })}
            />
          )}
          <span class="muted">
            {is_used && `Has ${matched_count.toLocaleString("en")} of ${case_count.toLocaleString("en")} cases. `}
            Columns: {columns.join(", ") || "none"}.
          </span>
        </div>
      ))}
    </>
  );
}
