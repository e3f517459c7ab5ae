import type { JSX } from "preact";
import type { Plan, TableChoice } from "segfair/internal";
import { Checkbox } from "../../components/Checkbox";
import { formatCount } from "../../components/count";
import { named, Select } from "../../components/Select";
import { CaseTableZone } from "../CaseTableZone";
import { choices, choose } from "../state";
import { Section } from "./Section";

function chooseTable(changed: TableChoice): void {
  choose({ tables: [...(choices.value.tables ?? []).filter(({ path }) => path !== changed.path), changed] });
}

export function Tables({ tables, case_count }: Plan): JSX.Element {
  return (
    <Section title="Case table">
      {tables.length === 0 && (
        <>
          <CaseTableZone />
          <p class="note">FairSeg’s .npz files need none: they bring their own attributes.</p>
        </>
      )}
      {tables.map(({ path, columns, is_used, id_column, matched_count }) => (
        <div key={path} class="row table-choice">
          <Checkbox checked={is_used} onChange={(isOn) => chooseTable({ path, is_used: isOn })}>
            <b>{path}</b>
          </Checkbox>
          {is_used && (
            <Select
              label="Id column"
              value={id_column}
              options={id_column ? named(columns) : [[undefined, "Not found"], ...named(columns)]}
              onChange={(column) => chooseTable({ path, is_used, id_column: column })}
            />
          )}
          <span class="muted">
            {is_used && `Has ${formatCount(matched_count)} of ${formatCount(case_count)} cases. `}
            Columns: {columns.join(", ") || "none"}.
          </span>
        </div>
      ))}
    </Section>
  );
}
