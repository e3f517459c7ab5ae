import type { JSX } from "preact";
import type { CaseQuery, ReportCell, ReportTable } from "segfair/internal";
import { Scroll } from "../../components/Scroll";

interface Props {
  table: ReportTable;
  /** Keeps a line free under each mean, so that nothing moves when its interval arrives. */
  awaitsIntervals?: boolean;
  onOpen?: (query: CaseQuery) => void;
}

const arrowSteps: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** A table is one tab stop, and the arrow keys move between its buttons. */
function moveFocus(event: KeyboardEvent): void {
  const [step, from] = [arrowSteps[event.key], (event.target as HTMLElement).closest("td")];
  const table = from?.closest("table");
  if (!step || !from || !table) return;
  event.preventDefault();
  const grid = Array.from(table.querySelectorAll("tbody tr"), (row) => [...row.querySelectorAll("td")]);
  let row = grid.findIndex((cells) => cells.includes(from));
  let column = grid[row]?.indexOf(from) ?? 0;
  for (let cell; (cell = grid[(row += step[0])]?.[(column += step[1])]);) {
    const button = cell.querySelector("button");
    if (button) return button.focus();
  }
}

export function ScoreTable({ table, awaitsIntervals, onOpen }: Props): JSX.Element {
  const cells = table.blocks.flatMap(({ rows }) => rows.flat());
  const firstButton = cells.find(({ cases }) => cases);

  function content(cell: ReportCell): JSX.Element {
    const { text, bold, cases, asides } = cell;
    const shown = bold ? <b>{text}</b> : text;
    return (
      <>
        {cases && onOpen ? (
          <button tabIndex={cell === firstButton ? 0 : -1} title="Show the cases" onClick={() => onOpen(cases)}>
            {shown}
          </button>
        ) : (
          shown
        )}
        {awaitsIntervals && cases && <small>{"\u00a0"}</small>}
        {asides.map((aside) => (
          <small key={aside}>{aside}</small>
        ))}
      </>
    );
  }

  return (
    <div class="score-table">
      <Scroll label={table.title}>
        <table onKeyDown={moveFocus}>
          <caption class="visually-hidden">{table.title}</caption>
          <thead>
            <tr>
              <th scope="col">
                <span class="visually-hidden">Structure</span>
              </th>
              {table.columns.map(({ heading, numeric }, column) => (
                <th key={column} scope="col" class={numeric ? "number" : undefined}>
                  {heading.map((line, index) => (
                    <span key={index}>{line} </span>
                  ))}
                </th>
              ))}
            </tr>
          </thead>
          {table.blocks.map(({ label, rows }) => (
            <tbody key={label}>
              {rows.map((rowCells, row) => (
                <tr key={row}>
                  {row === 0 && (
                    <th scope="rowgroup" rowSpan={rows.length}>
                      {label}
                    </th>
                  )}
                  {rowCells.map((cell, column) => (
                    <td
                      key={column}
                      class={`${table.columns[column]?.numeric ? "number" : ""} ${cell.worst ? "worst" : ""}`}
                    >
                      {content(cell)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          ))}
        </table>
      </Scroll>
      <p class="note">
        {cells.some(({ asides }) => asides.length > 0) && "Small print gives 95% intervals and empty masks. "}
        {cells.some(({ worst }) => worst) && "The worst group is shaded. "}
        {table.note} {onOpen && firstButton && "Click a number to see its cases."}
      </p>
    </div>
  );
}
