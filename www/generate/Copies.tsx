import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import type { GeneratedSample, RealDistances } from "segfair/internal";
import { Chart } from "../components/Chart";
import { Notice } from "../components/Notice";
import { colours } from "../components/palette";
import { plot, valueAxis } from "../components/plot";
import { checkForCopies, copyJobs, copyOutcome } from "./copy-check";
import { Gallery } from "./Gallery";
import type { Run } from "./sampling";

const maxTicks = 1000;
const maxShownCopies = 12;

function Distances({ samples, real }: { samples: GeneratedSample[]; real: RealDistances }): JSX.Element {
  const draw = useCallback(
    (width: number) => {
      const generated = samples.flatMap(({ record }) => record.nearest?.distance_px ?? []).sort((a, b) => a - b);
      const row = (name: string, distances: number[], stroke?: string): Plot.Markish =>
        Plot.tickX(
          distances.filter((_, at) => at % Math.ceil(distances.length / maxTicks) === 0),
          { x: Plot.identity, y: () => name, stroke, strokeOpacity: distances.length > 100 ? 0.45 : 0.9 },
        );
      return plot({
        width,
        frameHeightPx: 70,
        marginLeft: 104,
        x: { ...valueAxis, grid: false, label: "Distance to the nearest training mask (px)", type: "sqrt", zero: true },
        y: { label: null },
        marks: [
          row("Samples", generated, colours.blue),
          row("Training masks", real.nearest_px, colours.grey),
          Plot.ruleX([real.copy_below_px], { stroke: colours.orange, strokeDasharray: "4 3" }),
        ],
      });
    },
    [samples, real],
  );
  return (
    <Chart label="Distances to the nearest training mask" draw={draw}>
      New shapes should lie about as far from the training masks as those lie from each other (median{" "}
      {real.median_px.toFixed(1)} px). Left of the dashed line a sample counts as a copy. This finds copies; it does not
      prove privacy.
    </Chart>
  );
}

export function Copies({ run: { samples, isOver } }: { run: Run }): JSX.Element | null {
  const { real, whyNot } = copyOutcome.value ?? {};
  const error = copyJobs.error.value;
  if (!isOver || copyJobs.progress.value) return null;
  if (!real) {
    return (
      <Notice tone={error ? "error" : "info"}>
        <strong>Not checked for copies of patients:</strong> {whyNot ?? error ?? "the check was cancelled"}.{" "}
        {!whyNot && <button onClick={checkForCopies}>Check for copies</button>}
      </Notice>
    );
  }
  const copies = samples.filter(({ record }) => record.nearest?.is_copy);
  return (
    <>
      <h3>Copies of patients</h3>
      <Notice tone={copies.length > 0 ? "warning" : "info"}>
        {copies.length} of {samples.length} samples {copies.length === 1 ? "lies" : "lie"} within{" "}
        {real.copy_below_px.toFixed(1)} px of a training mask.
        {copies.length > 0 && " The CSV flags each copy: treat it as patient data."}
      </Notice>
      {copies.length > 0 && <Gallery samples={copies.slice(0, maxShownCopies)} />}
      <Distances samples={samples} real={real} />
    </>
  );
}
