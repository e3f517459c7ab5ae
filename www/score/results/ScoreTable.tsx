import type { JSX } from "preact";
import type { CaseQuery, ReportCell, ReportTable } from "segfair/internal";
import { Scroll } from "../../components/Scroll";
import { moveFocus } from "./move-focus";

interface Props {
  table: ReportTable;
  /** Keeps a line free under each mean, so that nothing moves when its interval arrives. */
  awaitsIntervals?: boolean;
  onOpen?: (query: CaseQuery) => void;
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
                <span class="visually-hidden">{table.label_heading}</span>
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
          {table.blocks.map(({ label, rows }, block) => (
            <tbody key={block}>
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
        {cells.some(({ asides }) => asides.length > 0) &&
          `Small print gives 95% intervals${cells.some(({ asides }) => asides.length > 1) ? " and empty masks" : ""}. `}
        {cells.some(({ worst }) => worst) && "The worst group is shaded. "}
        {table.note} {onOpen && firstButton && "Click a number to see its cases."}
      </p>
    </div>
  );
}

export function TitledTables({ tables, onOpen }: { tables: ReportTable[] } & Pick<Props, "onOpen">): JSX.Element[] {
  return tables.map((table) => (
    <div key={table.title}>
      <h3>{table.title}</h3>
      <ScoreTable table={table} onOpen={onOpen} />
    </div>
  ));
}
