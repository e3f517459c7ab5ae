// Checks the samples on show for copies, whenever they or the dropped masks change.
import { computed, effect, signal, untracked } from "@preact/signals";
import type { GeneratedSample, NearestTrainingMask, RealDistances } from "segfair/internal";
import { JobRunner } from "../worker/job";
import { filesWorker, inBatches, run } from "./sampling";
import { masksWorker, summary } from "./training";

const samplesPerCall = 32;
const label = "Checking for copies";

export const copyJobs = new JobRunner();
/** The distances among the training masks once the samples are checked, or else why they cannot be. */
const latest = signal<{ samples: GeneratedSample[]; real?: RealDistances; whyNot?: string }>();
const finishedSamples = computed(() => (run.value?.isOver ? run.value.samples : undefined));
export const copyOutcome = computed(() => (latest.value?.samples === finishedSamples.value ? latest.value : undefined));

const fingerprint = computed(() => summary.value?.fingerprint);

export function checkForCopies(): void {
  const [samples, info] = [finishedSamples.value, run.value?.model.summary.info];
  // Samples that were checked against the right masks stay so, whatever is dropped later.
  if (!samples || !info || copyOutcome.value?.real) return copyJobs.cancel();
  latest.value = undefined;
  void copyJobs.start(label, async (job) => {
    const whyNot = await job.wait(filesWorker.call("whyNotChecked", info, fingerprint.value));
    if (whyNot) return void (latest.value = { samples, whyNot });
    job.report(label, 0, samples.length);
    const nearest: (NearestTrainingMask | undefined)[] = [];
    for (const batch of inBatches(samples, samplesPerCall)) {
      const outlines = batch.map((sample) => sample.outlines);
      nearest.push(...(await job.wait(masksWorker.call("nearestTrainingMasks", info, outlines))));
      job.report(label, nearest.length, samples.length);
    }
    const real = await job.wait(masksWorker.call("realDistances", info));
    samples.forEach(({ record }, at) => (record.nearest = nearest[at]));
    latest.value = { samples, real };
  });
}

effect(() => {
  void [finishedSamples.value, fingerprint.value];
  untracked(checkForCopies);
});
