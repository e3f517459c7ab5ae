import * as Plot from "@observablehq/plot";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import type { PublishedScore } from "segfair/internal";
import { Chart } from "../components/Chart";
import { seriesColour } from "../components/palette";
import { plot, roomPx, type Series, valueAxis } from "../components/plot";
import { named, Select } from "../components/Select";

const maxRows = 60;
const rowHeightPx = 22;
const symbols = ["circle", "cross", "diamond", "square", "star", "triangle", "wye"] as const;

const rowOf = ({ block, method }: PublishedScore): string => [block, method].filter(Boolean).join(", ") || "Scores";

/** One line for each method: its groups as dots, and Overall as a tick that should fall among them. */
function drawScores(scores: PublishedScore[], metric: string, widthPx: number): Element {
  const means = scores.filter((score) => score.metric === metric);
  const groups = means.filter(({ group }) => group);
  const rows = [...new Set(means.map(rowOf))];
  const names = [...new Set(groups.map(({ group }) => group))];
  const series = names.map((label = "", at) => ({
    label,
    colour: seriesColour(at),
    symbol: symbols[at % symbols.length],
  }));
  const seriesOf = ({ group }: PublishedScore): Series | undefined => series[names.indexOf(group)];
  const position = { x: "value", y: rowOf };
  return plot({
    width: widthPx,
    frameHeightPx: rows.length * rowHeightPx,
    marginLeft: Math.min(roomPx(rows) + 8, widthPx * 0.55),
    series,
    x: { ...valueAxis, label: metric, tickSpacing: 70 },
    y: { label: null, domain: rows, tickSize: 0 },
    marks: [
      Plot.ruleY(groups, Plot.groupY({ x1: "min", x2: "max" }, { ...position, strokeOpacity: 0.3 })),
      Plot.dot(groups, {
        ...position,
        fill: (score: PublishedScore) => seriesOf(score)?.colour,
        symbol: (score: PublishedScore) => seriesOf(score)?.symbol,
        r: 4,
      }),
      Plot.dot(
        scores.filter((score) => score.metric === `ES-${metric}`),
        { ...position, r: 3.5, strokeWidth: 1 },
      ),
      Plot.tickX(
        means.filter(({ group }) => !group),
        { ...position, strokeWidth: 1.5, inset: 3 },
      ),
    ],
  });
}

export function ScoreChart({ title, scores }: { title: string; scores: PublishedScore[] }): JSX.Element | null {
  const chosen = useSignal<string>();
  const metrics = [...new Set(scores.filter(({ group, metric }) => group && metric).map(({ metric }) => metric))];
  const metric = metrics.find((name) => name === chosen.value) ?? metrics[0] ?? "";
  const draw = useCallback((widthPx: number) => drawScores(scores, metric, widthPx), [scores, metric]);
  if (metrics.length === 0 || new Set(scores.map(rowOf)).size > maxRows) return null;
  const hasScaled = scores.some((score) => score.metric === `ES-${metric}`);
  return (
    <>
      <div class="check-heading">
        <h3>By group</h3>
        {metrics.length > 1 && (
          <Select
            hideLabel
            label={`Metric in the chart of ${title}`}
            value={metric}
            options={named(metrics)}
            onChange={(name) => (chosen.value = name)}
          />
        )}
      </div>
      <Chart label={`${metric} of each group and method in ${title}`} draw={draw}>
        The tick is Overall{hasScaled && `, and the ring is ES-${metric}`}.
      </Chart>
    </>
  );
}
