import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import type { ProjectedSample, QualitySummary, SetProjection } from "segfair/internal";
import { Chart } from "../components/Chart";
import { formatCount } from "../components/count";
import { plot, valueAxis } from "../components/plot";
import { sideSeries } from "./series";
import { sides } from "./state";

interface Props {
  summary: QualitySummary;
  projection: SetProjection;
}

function drawProjection({ summary, projection: { samples, variance_shares } }: Props, width: number): Element {
  const [x, y] = variance_shares.map((share, axis) => ({
    ...valueAxis,
    nice: false,
    label: `Axis ${axis + 1} (${(100 * share).toFixed(0)}% of the variance)`,
    tickSize: 0,
    tickFormat: () => "",
    inset: 10,
  }));
  return plot({
    width,
    frameHeightPx: Math.min(420, width),
    marginLeft: 24,
    series: Object.values(sideSeries),
    x,
    y,
    marks: sides.map((side) =>
      Plot.dot(
        samples.filter(({ generated }) => generated === (side === "generated")),
        {
          x: "x",
          y: "y",
          fill: sideSeries[side].colour,
          fillOpacity: 0.7,
          symbol: sideSeries[side].symbol,
          title: ({ sample }: ProjectedSample) => summary[side].names[sample],
        },
      ),
    ),
  });
}

export function Projection({ summary, projection }: Props): JSX.Element {
  const draw = useCallback((width: number) => drawProjection({ summary, projection }, width), [summary, projection]);
  const isPart = projection.samples.length < summary.real.names.length + summary.generated.names.length;
  return (
    <section>
      <h2>Both sets on a plane</h2>
      <Chart label="Real and generated samples on their two main axes" draw={draw}>
        The samples on their two main axes
        {isPart && `; a random ${formatCount(projection.samples.length)} are shown`}. Point at one for its name.
      </Chart>
    </section>
  );
}
