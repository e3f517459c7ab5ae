import type { JSX } from "preact";
import type { ColumnRole, PrintedCell, PrintedTable } from "segfair/internal";
import { Scroll } from "../components/Scroll";
import { labelled, Select } from "../components/Select";
import { holdsNumbers, kindLabels } from "./roles";
import { correct } from "./state";

interface Props {
  index: number;
  title: string;
  table: PrintedTable;
}

const maxHeaderRows = 10;
const nameFields = { metric: "Metric", group: "Group", attribute: "Attribute", block: "Block", method: "Method" };
const suggestions = {
  metric: ["Dice", "ES-Dice", "IoU", "ES-IoU", "HD95", "ASSD", "NSD"],
  group: ["Overall", "Unknown"],
};

export function TableEditor({ index, title, table }: Props): JSX.Element {
  const changeColumn = (column: number, change: Partial<ColumnRole>): void =>
    correct(index, ({ columns }) => void Object.assign(columns[column] ?? {}, change));
  const changeCell = (row: number, column: number, change: Partial<PrintedCell>): void =>
    correct(index, ({ rows }) => void Object.assign(rows[row]?.[column] ?? {}, change));
  const removeRow = (row: number): void =>
    correct(index, (copy) => {
      copy.rows.splice(row, 1);
      if (row < copy.header_rows) copy.header_rows--;
      copy.ruled_rows = copy.ruled_rows.map((ruled) => (ruled > row ? ruled - 1 : ruled));
    });

  return (
    <>
      <div class="row check-editor-fields">
        <label class="field caption">
          Caption
          <input
            value={table.caption}
            onInput={({ currentTarget: { value } }) => correct(index, (copy) => (copy.caption = value))}
          />
        </label>
        <Select
          label="Header rows"
          value={table.header_rows}
          options={table.rows.slice(0, maxHeaderRows + 1).map((_, count) => [count, String(count)])}
          onChange={(count) => correct(index, (copy) => (copy.header_rows = count))}
        />
      </div>
      <p class="muted">
        The roles decide how a column is read, whatever its header says. A name left empty comes from the row.
      </p>
      {Object.entries(suggestions).map(([field, names]) => (
        <datalist key={field} id={`check-${field}-${index}`}>
          {names.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      ))}
      <Scroll label={`Corrections to ${title}`}>
        <table class="printed editor">
          <thead>
            <tr>
              <th scope="row">Holds</th>
              {table.columns.map(({ kind }, column) => (
                <td key={column}>
                  <Select
                    hideLabel
                    label={`Column ${column + 1} holds`}
                    value={kind}
                    options={labelled(kindLabels)}
                    onChange={(chosen) => changeColumn(column, { kind: chosen })}
                  />
                </td>
              ))}
            </tr>
            {Object.entries(nameFields).map(([field, label]) => (
              <tr key={field}>
                <th scope="row">{label}</th>
                {table.columns.map((role, column) => (
                  <td key={column}>
                    {holdsNumbers(role) && (
                      <input
                        aria-label={`${label} of column ${column + 1}`}
                        list={field in suggestions ? `check-${field}-${index}` : undefined}
                        value={role[field as keyof typeof nameFields]}
                        onInput={({ currentTarget }) => changeColumn(column, { [field]: currentTarget.value })}
                      />
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </thead>
          <tbody>
            {table.rows.map((cells, row) => (
              <tr key={row} class={row === table.header_rows ? "starts-block" : undefined}>
                <th scope="row">
                  <button class="link" aria-label={`Remove row ${row + 1}`} onClick={() => removeRow(row)}>
                    Remove
                  </button>
                </th>
                {cells.map(({ text, bold }, column) => (
                  <td key={column}>
                    <span class={table.columns[column]?.kind === "method" ? "cell label" : "cell"}>
                      <input
                        aria-label={`Row ${row + 1}, column ${column + 1}`}
                        class={bold ? "bold" : undefined}
                        value={text}
                        onInput={({ currentTarget }) => changeCell(row, column, { text: currentTarget.value })}
                      />
                      {row >= table.header_rows && table.columns[column]?.kind === "score" && (
                        <button
                          aria-label={`Bold in row ${row + 1}, column ${column + 1}`}
                          aria-pressed={bold}
                          onClick={() => changeCell(row, column, { bold: !bold })}
                        >
                          B
                        </button>
                      )}
                    </span>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
    </>
  );
}
