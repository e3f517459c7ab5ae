import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { AnalysisOptions, CaseListOrder, CaseSelection } from "segfair/internal";
import { ask } from "./state";
import { useAnswer } from "./useAnswer";

const rowHeightPx = 30;
const maxVisibleRows = 14;
/** Rows are fetched three blocks at a time, so that the next ones are there before they scroll in. */
const blockRows = 60;
/** Browsers cannot lay out an element of any height. */
const maxScrollPx = 8_000_000;

interface Props {
  chosen: AnalysisOptions;
  rowCount: number;
  onOpenCases: (selection: CaseSelection) => void;
}

/** Every score. The table stays in place and shows the rows that the scroll position points to. */
export function CaseList({ chosen, rowCount, onOpenCases }: Props): JSX.Element {
  const order = useSignal<CaseListOrder>();
  const firstRow = useSignal(0);
  const visibleRows = Math.min(maxVisibleRows, rowCount);
  const fetchFrom = Math.max(0, Math.floor(firstRow.value / blockRows) - 1) * blockRows;
  const page = useAnswer(
    async () => ({ from: fetchFrom, ...(await ask("caseList", order.value, fetchFrom, 3 * blockRows)) }),
    [chosen, order.value, fetchFrom],
  );
  if (!page) return <p class="muted">Listing the cases…</p>;

  function onScroll({
    currentTarget: { scrollTop, scrollHeight, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }): void {
    firstRow.value = Math.round((scrollTop / Math.max(1, scrollHeight - clientHeight)) * (rowCount - visibleRows));
  }

  // After a jump, the nearest rows at hand stay until the right ones arrive.
  const start = Math.max(0, Math.min(firstRow.value - page.from, page.rows.length - visibleRows));
  const tableHeightPx = (visibleRows + 1) * rowHeightPx + 4;
  return (
    <div
      class="scroll case-list"
      tabIndex={0}
      role="group"
      aria-label="Per-case scores"
      onScroll={onScroll}
      style={{ height: `${tableHeightPx + 16}px` }}
    >
      <div style={{ height: `${tableHeightPx + Math.min((rowCount - visibleRows) * rowHeightPx, maxScrollPx)}px` }}>
        <table
          aria-rowcount={rowCount + 1}
          style={{ "--row-height": `${rowHeightPx}px`, width: `${page.columns.length * 7.5}rem` }}
        >
          <thead>
            <tr aria-rowindex={1}>
              {page.columns.map(({ heading, numeric }, column) => {
                const sorted = order.value?.column === column ? order.value : undefined;
                return (
                  <th
                    key={column}
                    scope="col"
                    class={numeric ? "number" : undefined}
                    aria-sort={sorted && (sorted.descending ? "descending" : "ascending")}
                  >
                    <button
                      title={heading.join(" ")}
                      onClick={() => (order.value = { column, descending: sorted?.descending === false })}
                    >
                      {heading.join(" ")}
                    </button>
                  </th>
                );
              })}
            </tr>
          </thead>
          <tbody>
            {page.rows.slice(start, start + visibleRows).map(([id = "", ...cells], row) => {
              const [method = "", structure = "", status = ""] = cells;
              return (
                <tr key={row} aria-rowindex={page.from + start + row + 2}>
                  <th scope="row">
                    <button
                      class="link"
                      title={id}
                      onClick={() => onOpenCases({ title: id, method, cases: [{ id, structure, caption: status }] })}
                    >
                      {id}
                    </button>
                  </th>
                  {cells.map((cell, column) => (
                    <td key={column} class={page.columns[column + 1]?.numeric ? "number" : undefined}>
                      {cell}
                    </td>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </div>
  );
}
