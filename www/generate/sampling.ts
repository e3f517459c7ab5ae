// Generating samples on the chosen back end, and handing them on.
import { computed, effect, signal } from "@preact/signals";
import type {
  GeneratedSample,
  RealDistances,
  SampleFile,
  SampleFormat,
  SampleOrder,
  Sampler,
  SampleSettings,
} from "segfair";
import { download } from "../components/download";
import { messageOf } from "../components/Notice";
import type { ProgressState } from "../components/Progress";
import { Cancelled, CoreWorker } from "../worker/bridge";
import { WorkerPool } from "../worker/pool";
import { chosenKey, chosenModel, type PageModel } from "./models";
import { findCopies, summary as trainingSummary } from "./training";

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
  /** Set once the samples have been checked for copies. */
  real?: RealDistances;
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
export const progress = signal<ProgressState>();
export const samplingError = signal<string>();
export const gpuFailure = signal<string>();

export const sampler = computed(() => chosenSampler.value ?? chosenModel.value?.summary.default_sampler ?? "ddim");
export const steps = computed(() => {
  const summary = chosenModel.value?.summary;
  return chosenSteps.value ?? (sampler.value === "ddim" ? summary?.default_ddim_steps : summary?.max_steps);
});
export const usesGpu = computed(
  () => backend.value === "gpu" || (backend.value === "auto" && !!gpu.value?.isHardware && !gpuFailure.value),
);

const pool = new WorkerPool();
const clerk = new CoreWorker();
const gpuWorker = new CoreWorker();
let cancelCount = 0;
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

export function cancel(): void {
  cancelCount++;
  for (const workers of [pool, gpuWorker, clerk]) workers.stop();
}

function inBatches<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** Runs one job at a time, with a progress bar. `work` reports how many more items are done. */
async function job(
  label: string,
  work: (advance: (done: number, total: number) => void) => Promise<void>,
): Promise<void> {
  if (progress.value) return;
  const state = { label, done: 0, total: 0, startedMs: performance.now() };
  [progress.value, samplingError.value] = [state, undefined];
  try {
    await work((done, total) => (progress.value = { ...state, done: (state.done += done), total }));
  } catch (thrown) {
    cancel();
    if (!(thrown instanceof Cancelled)) samplingError.value = messageOf(thrown);
  } finally {
    progress.value = undefined;
  }
}

/** Makes `count` samples, or with `equalScale` those that the groups lack. */
export async function generate(equalScale: boolean): Promise<void> {
  const earlier = run.value;
  await makeSamples(equalScale);
  if (run.value !== earlier && run.value?.seconds !== undefined) await checkForCopies(run.value);
}

export function canCheckForCopies({ model }: Run): boolean {
  return model.summary.info.source !== "phantoms" && !!trainingSummary.value?.usable_count;
}

export async function checkForCopies(finished: Run): Promise<void> {
  if (!canCheckForCopies(finished)) return;
  const cancelsBefore = cancelCount;
  await job("Checking for copies", async (advance) => {
    const real = await findCopies(finished.samples, (done) => {
      if (cancelCount !== cancelsBefore) throw new Cancelled("Cancelled");
      advance(done, finished.samples.length);
    });
    run.value = { ...finished, real };
  });
}

function makeSamples(equalScale: boolean): Promise<void> {
  return job("Generating", async (advance) => {
    const model = chosenModel.value;
    if (!model) return;
    const settings: SampleSettings = { seed: seed.value, sampler: sampler.value, steps: steps.value };
    const orders = await (equalScale
      ? clerk.call("orderEqualScale", model.source)
      : clerk.call("orderSamples", model.source, count.value, group.value));
    if (orders.length > maxCount)
      throw new Error(`The page makes up to ${maxCount} samples. Save the model and use segfair sample.`);
    for (const order of orders.slice(0, tracedCount)) order.traced = true;
    if (backend.value !== "cpu") await findGpu();

    const startedMs = performance.now();
    const samples: GeneratedSample[] = [];
    const early = new Map<number | undefined, GeneratedSample[]>();
    let ranOn = "";
    const receive = (batch: SampleOrder[], made: GeneratedSample[]): void => {
      early.set(batch[0]?.number, made);
      for (let next; (next = early.get(samples.length + 1));) samples.push(...next);
      const seconds = samples.length === orders.length ? (performance.now() - startedMs) / 1000 : undefined;
      run.value = { model, samples, orderedCount: orders.length, ranOn, seconds };
      advance(made.length, orders.length);
    };

    if (usesGpu.value) {
      [ranOn, gpuFailure.value] = ["WebGPU", undefined];
      try {
        for (const batch of [orders.slice(0, tracedCount), ...inBatches(orders.slice(tracedCount), gpuBatchSize)]) {
          receive(batch, await gpuWorker.call("sampleOnGpu", model.source, batch, settings));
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
      async (worker, batch) => receive(batch, await worker.call("sampleOnCpu", model.source, batch, settings)),
      { itemsInFlight: 2 },
    );
  });
}

interface FileTaker {
  /** Called for the table, and then for the other files in order, a part at a time. */
  take: (files: SampleFile[]) => Promise<void> | void;
  finish: () => Promise<void> | void;
}

export function writeFiles({ model, samples }: Run, wanted: SampleFormat[], taker: FileTaker): Promise<void> {
  return job("Writing the files", async (advance) => {
    const { info } = model.summary;
    const records = samples.map(({ record }) => record);
    await taker.take([await clerk.call("sampleTable", info, records)]);
    for (const part of inBatches(samples, writtenTogether)) {
      const files = await pool.map(inBatches(part, cpuBatchSize), async (worker, batch) => {
        const made = await worker.call("filesOfSamples", info, batch, wanted);
        advance(batch.length, samples.length);
        return made;
      });
      await taker.take(files.flat());
    }
    await taker.finish();
  });
}

export function downloadZip(finished: Run): Promise<void> {
  return writeFiles(finished, formats.value, {
    take: (files) => clerk.call("addToZip", files),
    finish: async () => download("synthetic-masks.zip", await clerk.call("finishZip"), "application/zip"),
  });
}
