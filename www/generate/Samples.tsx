import { signal, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { SampleFormat } from "segfair/internal";
import { Checkbox, toggled } from "../components/Checkbox";
import type { CompareSamples } from "../components/mask-set";
import { Notice } from "../components/Notice";
import { labelled } from "../components/Select";
import { Copies } from "./Copies";
import { copyJobs } from "./copy-check";
import { Gallery } from "./Gallery";
import { downloadZip, formats, progress, type Run, sendSamples, tracedCount } from "./sampling";

const playMs = 2500;
const moreCount = 48;

const formatLabels: Record<SampleFormat, string> = {
  masks: "Label PNGs",
  fairdiff: "FairDiff’s red and blue PNGs",
  clouds: ".xyz clouds",
  fairseg: "FairSeg .npz",
};

/** From 0 (noise) through each step's cloud to one past the last, which is the mask. */
const position = signal(0);
const isPlaying = signal(false);
let played: Run["samples"] | undefined;

function Scrubber({ steps }: { steps: number }): JSX.Element {
  const end = steps + 1;
  const playing = isPlaying.value;
  useEffect(() => {
    if (!playing) return;
    const startedMs = performance.now() - (position.peek() / end) * playMs;
    const timer = setInterval(() => {
      // A tick can fall between the user taking the slider and this effect being cleaned up.
      if (!isPlaying.peek()) return;
      position.value = Math.min(end, Math.floor(((performance.now() - startedMs) / playMs) * end));
      isPlaying.value = position.value < end;
    }, 30);
    return () => clearInterval(timer);
  }, [playing, end]);
  const stage = position.value === 0 ? "Noise" : position.value < end ? `Step ${position.value} of ${steps}` : "Masks";
  return (
    <div class="scrubber">
      <button
        onClick={() => {
          if (position.value >= end) position.value = 0;
          isPlaying.value = !playing;
        }}
      >
        {playing ? "Pause" : "Play"}
      </button>
      <input
        type="range"
        aria-label="Denoising step"
        aria-valuetext={stage}
        min={0}
        max={end}
        value={position.value}
        onInput={({ currentTarget }) => ([isPlaying.value, position.value] = [false, currentTarget.valueAsNumber])}
      />
      <span>{stage}</span>
    </div>
  );
}

function FormatChoice(): JSX.Element {
  return (
    <fieldset class="row sample-formats">
      <legend class="visually-hidden">In the zip, beside the CSV</legend>
      {labelled(formatLabels).map(([format, label]) => (
        <Checkbox
          key={format}
          checked={formats.value.includes(format)}
          onChange={(isOn) => (formats.value = toggled(formats.value, format, isOn))}
        >
          {label}
        </Checkbox>
      ))}
    </fieldset>
  );
}

export function Samples({ run, onCompare }: { run: Run; onCompare: CompareSamples }): JSX.Element | null {
  const { samples, orderedCount, ranOn, seconds } = run;
  const shownCount = useSignal(tracedCount);
  const steps = samples[0]?.record.steps;
  const isReady = samples.length >= Math.min(tracedCount, orderedCount) || !progress.value;
  useEffect(() => {
    if (steps === undefined || !isReady || played === samples) return;
    const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
    [played, shownCount.value, isPlaying.value, position.value] = [
      samples,
      tracedCount,
      !isStill,
      isStill ? steps + 1 : 0,
    ];
  }, [samples, steps, isReady, shownCount]);
  if (steps === undefined || !isReady) return null;

  const failedCount = samples.filter(({ record }) => record.problem).length;
  const isBusy = !!(progress.value ?? copyJobs.progress.value);
  return (
    <section aria-label="Samples">
      <h2>
        Samples <span class="badge">Synthetic</span>
      </h2>
      <p role="status" class="muted">
        {seconds === undefined
          ? run.isOver && `Stopped after ${samples.length} of ${orderedCount} samples.`
          : `${samples.length - failedCount} masks from ${run.model.name} in ${seconds.toFixed(2)} s on ${ranOn}.`}
      </p>
      {failedCount > 0 && (
        <Notice tone="warning">
          {failedCount} of the clouds gave no cup within a disc. They have no mask, and the CSV lists them.
        </Notice>
      )}
      <Scrubber steps={steps} />
      <Gallery
        samples={samples.slice(0, shownCount.value)}
        step={position.value > steps ? undefined : position.value}
      />
      <p class="note">
        Orange is the disc and blue the cup. vCDR is the vertical cup-to-disc ratio.{" "}
        {shownCount.value < samples.length && (
          <button class="link" onClick={() => (shownCount.value += moreCount)}>
            Show more
          </button>
        )}
      </p>
      <div class="row">
        <button disabled={isBusy} onClick={() => void downloadZip(run)}>
          Download zip
        </button>
        <FormatChoice />
      </div>
      <p class="row">
        <button disabled={isBusy} onClick={() => void sendSamples(run, onCompare)}>
          Send to quality
        </button>
        <span class="muted">Compares their outlines with those of real masks, overall and by group.</span>
      </p>
      <Copies run={run} />
    </section>
  );
}
