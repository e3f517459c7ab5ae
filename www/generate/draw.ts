// Draws a sample: its cloud at some step, or its finished mask.
import type { GeneratedSample } from "segfair/internal";
import { colours } from "../components/palette";

const filledDiscColour = "#eba673";
const cloudLength = 512 * 3;

/** The cloud at `step`. A sample that was not traced has only its last. */
function frame({ frames }: GeneratedSample, step = Infinity): Float32Array {
  const start = Math.min(step * cloudLength, frames.length - cloudLength);
  return frames.subarray(start, start + cloudLength);
}

/** The middle of a finished sample, and how far it reaches from there. */
function extent(sample: GeneratedSample): { row: number; column: number; reachPx: number } {
  const points = sample.outlines.length > 0 ? sample.outlines : frame(sample);
  const [rows, columns] = [0, 1].map((axis) => {
    const values = points.filter((_, at) => at % 3 === axis);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return { middle: (least + most) / 2, reach: (most - least) / 2 };
  });
  return {
    row: rows?.middle ?? 0,
    column: columns?.middle ?? 0,
    reachPx: Math.max(rows?.reach ?? 1, columns?.reach ?? 1),
  };
}

/** One scale for all, so that sizes can be compared. */
export function sharedReachPx(samples: GeneratedSample[]): number {
  return 1.12 * Math.max(1, ...samples.map((sample) => extent(sample).reachPx));
}

/** With no `step`, draws the mask. */
export function drawSample(canvas: HTMLCanvasElement, sample: GeneratedSample, reachPx: number, step?: number): void {
  const context = canvas.getContext("2d");
  if (!context) return;
  const { row, column } = extent(sample);
  const scale = canvas.width / 2 / reachPx;
  context.resetTransform();
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.setTransform(scale, 0, 0, scale, (reachPx - column) * scale, (reachPx - row) * scale);
  const isMask = step === undefined && sample.outlines.length > 0;
  const points = isMask ? sample.outlines : frame(sample, step);
  const dot = reachPx / 40;
  for (const isCup of [false, true]) {
    context.beginPath();
    for (let at = 0; at < points.length; at += 3) {
      const [y = 0, x = 0, z = 0] = [points[at], points[at + 1], points[at + 2]];
      if (z >= 0 !== isCup) continue;
      if (isMask) context.lineTo(x, y);
      else context.rect(x - dot / 2, y - dot / 2, dot, dot);
    }
    context.fillStyle = isCup ? colours.blue : isMask ? filledDiscColour : colours.orange;
    context.fill();
  }
}
