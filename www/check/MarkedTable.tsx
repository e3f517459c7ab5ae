import type { JSX } from "preact";
import type { CellPlace, PrintedCell, PrintedTable, PublishedScore, Remark } from "segfair/internal";
import { Scroll } from "../components/Scroll";
import { describeRole, holdsNumbers } from "./roles";
import { selected } from "./state";

interface Props {
  index: number;
  title: string;
  table: PrintedTable;
  scores: PublishedScore[];
  findings: Remark[];
  firstNumber: number;
  unchecked: Remark[];
}

const keyOf = ({ row, column }: CellPlace): string => `${row} ${column}`;

/** Joins equal neighbours, which were one spanning heading. */
function spans(cells: PrintedCell[], table: PrintedTable): { text: string; width: number; isNumber: boolean }[] {
  const joined: ReturnType<typeof spans> = [];
  table.columns.forEach((role, column) => {
    const [text, last] = [cells[column]?.text ?? "", joined.at(-1)];
    if (last?.text === text && last.isNumber === holdsNumbers(role)) last.width++;
    else joined.push({ text, width: 1, isNumber: holdsNumbers(role) });
  });
  return joined;
}

/** The table as it was read, with each column's role and the cells of each finding marked. */
export function MarkedTable({ index, title, table, scores, findings, firstNumber, unchecked }: Props): JSX.Element {
  const numbers = new Map<string, number[]>();
  findings.forEach(({ cells }, offset) => {
    for (const key of cells.map(keyOf)) numbers.set(key, [...(numbers.get(key) ?? []), firstNumber + offset]);
  });
  const unreadable = new Set(unchecked.flatMap(({ cells }) => cells.map(keyOf)));
  const scoreAt = new Map(scores.map((score) => [keyOf(score.cell), score]));
  const picked = selected.value?.table === index ? selected.value : undefined;
  const [pickedCells, pickedInputs] = [new Set(picked?.cells.map(keyOf)), new Set(picked?.compared_with.map(keyOf))];
  const firstBlock = table.columns.findIndex(({ kind }) => kind === "block" || kind === "attribute");
  const continuesBlock = (row: number): boolean =>
    row > table.header_rows && table.rows[row]?.[firstBlock]?.text === table.rows[row - 1]?.[firstBlock]?.text;

  function bodyCell(row: number, column: number, isNumber: boolean): JSX.Element {
    const { text, bold } = table.rows[row]?.[column] ?? { text: "", bold: false };
    const key = keyOf({ row, column });
    const marks = numbers.get(key);
    const difference = scoreAt.get(key)?.difference;
    const classes = [
      isNumber && "number",
      marks && "finding",
      unreadable.has(key) && "unreadable",
      scoreAt.get(key)?.checked === false && "muted",
      pickedCells.has(key) && "picked",
      pickedInputs.has(key) && "compared",
    ];
    return (
      <td key={column} class={classes.filter(Boolean).join(" ")}>
        <span class={column === firstBlock && continuesBlock(row) ? "visually-hidden" : undefined}>
          {bold ? <b>{text}</b> : text}
        </span>
        {marks && (
          <sup>
            <span class="visually-hidden">finding </span>
            {marks.join(",")}
          </sup>
        )}
        {difference && (
          <small class="difference">
            <span class="visually-hidden">differs from the cohort by </span>
            {difference}
          </small>
        )}
        {unreadable.has(key) && <span class="visually-hidden"> (not read)</span>}
      </td>
    );
  }

  return (
    <>
      {table.caption && <p class="muted">{table.caption}</p>}
      <Scroll label={`${title} as it was read`}>
        <table class="printed">
          <thead>
            {table.rows.slice(0, table.header_rows).map((cells, row) => (
              <tr key={row}>
                {spans(cells, table).map(({ text, width, isNumber }, at) =>
                  text === "" ? (
                    <td key={at} colSpan={width} />
                  ) : (
                    <th key={at} colSpan={width} class={width > 1 ? "spanning" : isNumber ? "number" : undefined}>
                      {text}
                    </th>
                  ),
                )}
              </tr>
            ))}
            <tr class="roles">
              {table.columns.map((role, column) => (
                <td key={column} class={holdsNumbers(role) ? "number" : undefined}>
                  <span class="visually-hidden">Read as </span>
                  {describeRole(role)}
                </td>
              ))}
            </tr>
          </thead>
          <tbody>
            {table.rows.map(
              (_, row) =>
                row >= table.header_rows && (
                  <tr key={row} class={continuesBlock(row) ? undefined : "starts-block"}>
                    {table.columns.map((role, column) => bodyCell(row, column, holdsNumbers(role)))}
                  </tr>
                ),
            )}
          </tbody>
        </table>
      </Scroll>
      <p class="note">
        The small line under the header says how each column was read.
        {findings.length > 0 && " Raised numbers point to the findings."}
      </p>
    </>
  );
}
