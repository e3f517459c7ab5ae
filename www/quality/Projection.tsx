import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import type { ProjectedSample, QualitySummary, SetProjection } from "segfair";
import { Chart } from "../components/Chart";
import { formatCount } from "../components/count";
import { sideColours } from "./colours";
import { sides } from "./state";

interface Props {
  summary: QualitySummary;
  projection: SetProjection;
}

function drawProjection({ summary, projection: { samples, variance_shares } }: Props, width: number): Element {
  const [x, y] = variance_shares.map((share, axis) => ({
    label: `Axis ${axis + 1} (${(100 * share).toFixed(0)}% of the variance)`,
    grid: true,
    tickSize: 0,
    tickFormat: () => "",
    inset: 10,
  }));
  return Plot.plot({
    width,
    height: Math.min(480, width),
    marginTop: 28,
    marginLeft: 10,
    style: { fontSize: "12px" },
    x,
    y,
    marks: [
      ...sides.map((side) =>
        Plot.dot(
          samples.filter(({ generated }) => generated === (side === "generated")),
          {
            x: "x",
            y: "y",
            fill: sideColours[side],
            fillOpacity: 0.7,
            symbol: side === "real" ? "circle" : "triangle",
            title: ({ sample }: ProjectedSample) => summary[side].names[sample],
          },
        ),
      ),
    ],
  });
}

export function Projection({ summary, projection }: Props): JSX.Element {
  const draw = useCallback((width: number) => drawProjection({ summary, projection }, width), [summary, projection]);
  const isPart = projection.samples.length < summary.real.names.length + summary.generated.names.length;
  return (
    <section>
      <h2>Both sets on a plane</h2>
      <Chart label="Real and generated samples on their two main axes" fileName="projection" draw={draw}>
        <span style={{ color: sideColours.real }}>●</span> Real and{" "}
        <span style={{ color: sideColours.generated }}>▲</span> generated samples on their two main axes
        {isPart && `; a random ${formatCount(projection.samples.length)} are shown`}. Point at one for its name.
      </Chart>
    </section>
  );
}
