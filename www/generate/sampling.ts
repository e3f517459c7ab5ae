// Generating samples on the chosen back end, and handing them on.
import { computed, effect, signal } from "@preact/signals";
import type { GeneratedSample, SampleFile, SampleFormat, SampleOrder, Sampler, SampleSettings } from "segfair/internal";
import { download } from "../components/download";
import { asDropped, type Dropped } from "../components/dropped";
import type { CompareSamples } from "../components/mask-set";
import { messageOf } from "../components/Notice";
import { Cancelled, CoreWorker } from "../worker/bridge";
import { type Job, JobRunner } from "../worker/job";
import { WorkerPool } from "../worker/pool";
import { chosenKey, chosenModel, type PageModel } from "./models";
import { droppedMasks, summary as trainingSummary } from "./training";

/** The first samples keep every step, for the scrubber. */
export const tracedCount = 12;
/** The samples are held in memory. */
export const maxCount = 20_000;
const gpuBatchSize = 64;
const cpuBatchSize = 8;
/** The files of this many samples are in memory at a time. */
const writtenTogether = 384;

export type Backend = "auto" | "cpu" | "gpu";

export interface Run {
  model: PageModel;
  /** In order. While the run goes on, or once it is cancelled, fewer than `orderedCount`. */
  samples: GeneratedSample[];
  orderedCount: number;
  ranOn: string;
  seconds?: number;
  /** No more samples will come. */
  isOver?: boolean;
}

export const count = signal(24);
export const seed = signal(0);
export const group = signal<string>();
export const backend = signal<Backend>("auto");
export const chosenSampler = signal<Sampler>();
export const chosenSteps = signal<number>();
export const formats = signal<SampleFormat[]>(["masks", "fairdiff", "clouds", "fairseg"]);

export const gpu = signal<{ name: string; isHardware: boolean }>();
export const run = signal<Run>();
export const gpuFailure = signal<string>();

export const sampler = computed(() => chosenSampler.value ?? chosenModel.value?.summary.default_sampler ?? "ddim");
export const steps = computed(() => {
  const summary = chosenModel.value?.summary;
  return chosenSteps.value ?? (sampler.value === "ddim" ? summary?.default_ddim_steps : summary?.max_steps);
});
export const usesGpu = computed(
  () => backend.value === "gpu" || (backend.value === "auto" && !!gpu.value?.isHardware && !gpuFailure.value),
);

const jobs = new JobRunner();
export const { progress, error: samplingError, cancel } = jobs;
const pool = new WorkerPool();
/** For the short calls around a run: its orders, its table and zip, and whether it can be checked for copies. */
export const filesWorker = new CoreWorker();
const gpuWorker = new CoreWorker();
let gpuSearch: Promise<unknown> | undefined;

effect(() => {
  void chosenKey.value;
  group.value = chosenSampler.value = chosenSteps.value = undefined;
});

/** Having no GPU is no error: the page then offers the CPU alone. */
export function findGpu(): Promise<unknown> {
  return (gpuSearch ??= gpuWorker.call("openGpu").then(
    (found) => (gpu.value = found),
    () => gpuWorker.stop(),
  ));
}

export function inBatches<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** Makes `count` samples, or with `equalScale` those that the groups lack. */
export async function generate(equalScale: boolean): Promise<void> {
  await jobs.start("Generating", (job) => makeSamples(job, equalScale));
  if (run.value && !progress.value) run.value = { ...run.value, isOver: true };
}

async function makeSamples(job: Job, equalScale: boolean): Promise<void> {
  const model = chosenModel.value;
  if (!model) return;
  const settings: SampleSettings = { seed: seed.value, sampler: sampler.value, steps: steps.value };
  const orders = await (equalScale
    ? job.call(filesWorker, "orderEqualScale", model.source)
    : job.call(filesWorker, "orderSamples", model.source, count.value, group.value));
  if (orders.length > maxCount)
    throw new Error(`The page makes up to ${maxCount} samples. Save the model and use segfair sample.`);
  for (const order of orders.slice(0, tracedCount)) order.traced = true;
  if (backend.value !== "cpu") await job.wait(findGpu());

  const startedMs = performance.now();
  const samples: GeneratedSample[] = [];
  const early = new Map<number | undefined, GeneratedSample[]>();
  let [ranOn, madeCount] = ["", 0];
  const receive = (batch: SampleOrder[], made: GeneratedSample[]): void => {
    early.set(batch[0]?.number, made);
    for (let next; (next = early.get(samples.length + 1));) samples.push(...next);
    const seconds = samples.length === orders.length ? (performance.now() - startedMs) / 1000 : undefined;
    run.value = { model, samples, orderedCount: orders.length, ranOn, seconds };
    job.report("Generating", (madeCount += made.length), orders.length);
  };

  if (usesGpu.value) {
    [ranOn, gpuFailure.value] = ["WebGPU", undefined];
    try {
      for (const batch of [orders.slice(0, tracedCount), ...inBatches(orders.slice(tracedCount), gpuBatchSize)]) {
        receive(batch, await job.call(gpuWorker, "sampleOnGpu", model.source, batch, settings));
      }
    } catch (thrown) {
      if (thrown instanceof Cancelled) throw thrown;
      gpuFailure.value = messageOf(thrown);
      gpuWorker.stop();
    }
  }
  // A seed means the same on both, so the CPU carries on where a lost GPU left off.
  ranOn = samples.length > 0 ? "WebGPU, then the CPU" : "the CPU";
  const isSlow = model.summary.info.source === "fairdiff_checkpoint";
  await pool.map(
    inBatches(orders.slice(samples.length), isSlow ? 1 : orders.length < 200 ? 2 : cpuBatchSize),
    async (worker, batch) => receive(batch, await job.call(worker, "sampleOnCpu", model.source, batch, settings)),
    { itemsInFlight: 2 },
  );
}

const writingLabel = "Writing the files";

/** Gives the table, and then the other files in order, a part at a time. */
async function* filesOf(job: Job, { model, samples }: Run, wanted: SampleFormat[]): AsyncGenerator<SampleFile[]> {
  const { info } = model.summary;
  const records = samples.map(({ record }) => record);
  yield [await job.call(filesWorker, "sampleTable", info, records)];
  let done = 0;
  for (const part of inBatches(samples, writtenTogether)) {
    const files = await pool.map(inBatches(part, cpuBatchSize), async (worker, batch) => {
      const made = await job.call(worker, "filesOfSamples", info, batch, wanted);
      job.report(writingLabel, (done += batch.length), samples.length);
      return made;
    });
    yield files.flat();
  }
}

export function downloadZip(finished: Run): Promise<void> {
  return jobs.start(writingLabel, async (job) => {
    await job.call(filesWorker, "startZip");
    for await (const files of filesOf(job, finished, formats.value)) await job.call(filesWorker, "addToZip", files);
    download("synthetic-masks.zip", await job.call(filesWorker, "finishZip"), "application/zip");
  });
}

/** Hands on the samples' masks, with the masks that were dropped for training only if the model was trained on those. */
export function sendSamples(finished: Run, onCompare: CompareSamples): Promise<void> {
  return jobs.start(writingLabel, async (job) => {
    const made: Dropped[] = [];
    for await (const files of filesOf(job, finished, ["masks"])) made.push(...files.map(asDropped));
    const [masks, fingerprint] = [droppedMasks(), trainingSummary.value?.fingerprint];
    const objection = await job.call(filesWorker, "whyNotChecked", finished.model.summary.info, fingerprint);
    onCompare({ table: made[0], masks: made.slice(1) }, objection ? undefined : masks);
  });
}
