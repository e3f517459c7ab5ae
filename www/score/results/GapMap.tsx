import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { AnalysisSummary, GapCell } from "segfair/internal";
import { Scroll } from "../../components/Scroll";
import { named, Select } from "../../components/Select";
import { showDetail } from "./Detail";
import { moveFocus } from "./move-focus";
import { ask } from "./state";
import { useDatedAnswer } from "./useAnswer";

function toneOf({ verdict }: GapCell): string {
  if (!verdict || verdict === "none-found") return "";
  return verdict === "gap" ? "found" : "unsettled";
}

/** Structures against attributes. Each cell opens its detail. */
export function GapMap({ summary }: { summary: AnalysisSummary }): JSX.Element {
  const { methods } = summary.overview;
  const method = useSignal<string>();
  const { answer: map, isUpToDate } = useDatedAnswer(() => ask("gapMap", method.value), [summary, method.value]);
  if (!map) return <div aria-busy />;
  const cells = map.rows.flatMap((row) => row.cells).filter((cell) => !!cell);
  const largest = Math.max(...cells.filter(({ verdict }) => verdict === "gap").map(({ gap }) => gap));
  return (
    <div class="gap-map" aria-busy={!isUpToDate}>
      <div class="row">
        <h2>{map.title}</h2>
        {methods.length > 1 && (
          <Select
            hideLabel
            label="Method in the map"
            value={method.value}
            options={[[undefined, "The clearest of any method"], ...named(methods)]}
            onChange={(own) => (method.value = own)}
          />
        )}
      </div>
      <Scroll label={map.title}>
        <table onKeyDown={moveFocus}>
          <thead>
            <tr>
              <th scope="col">
                <span class="visually-hidden">Structure</span>
              </th>
              {map.attributes.map((attribute, column) => (
                <th key={column} scope="col">
                  {attribute}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {map.rows.map(({ structure, label, cells: own }) => (
              <tr key={structure}>
                <th scope="row">{label}</th>
                {own.map((cell, column) => (
                  <td
                    key={column}
                    class={cell ? toneOf(cell) : undefined}
                    style={{ "--share": cell?.verdict === "gap" ? cell.gap / largest : 0 }}
                  >
                    {cell ? (
                      <button
                        tabIndex={cell === cells[0] ? 0 : -1}
                        title={cell.description}
                        onClick={() => showDetail(summary, map.attributes[column], structure)}
                      >
                        {cell.text}
                      </button>
                    ) : (
                      "–"
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
      <p class="note">
        The best group’s mean minus the worst’s. Gaps that were found are shaded, and “?” marks those that the data
        cannot settle. Click one for its detail.
      </p>
    </div>
  );
}
