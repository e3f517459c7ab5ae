import type { GeneratedSample } from "segfair/internal";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { drawSample, sharedReachPx } from "./draw";

const canvasSidePx = 288;

function Tile({ sample, reachPx, step }: { sample: GeneratedSample; reachPx: number; step?: number }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    if (canvas.current) drawSample(canvas.current, sample, reachPx, step);
  }, [sample, reachPx, step]);
  const { id, group, problem, vertical_cup_to_disc_ratio: ratio, nearest } = sample.record;
  return (
    <figure>
      <canvas ref={canvas} width={canvasSidePx} height={canvasSidePx} role="img" aria-label={id} />
      <figcaption>
        {group && <span>{group}</span>}
        <span>{problem ?? `vCDR ${ratio?.toFixed(2)}`}</span>
        {nearest && (
          <span>
            {nearest.distance_px.toFixed(1)} px from {nearest.id} {nearest.is_copy && <span class="badge">copy</span>}
          </span>
        )}
      </figcaption>
    </figure>
  );
}

/** Clouds at `step`, or masks when there is none. */
export function Gallery({ samples, step }: { samples: GeneratedSample[]; step?: number }): JSX.Element {
  const reachPx = sharedReachPx(samples);
  return (
    <div class="sample-gallery">
      {samples.map((sample) => (
        <Tile key={sample.record.id} sample={sample} reachPx={reachPx} step={step} />
      ))}
    </div>
  );
}
