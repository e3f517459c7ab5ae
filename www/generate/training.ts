// The user's masks, and training on them.
import { effect, signal } from "@preact/signals";
import type { GeneratedSample, RealDistances, TrainingSummary } from "segfair";
import { setUnsaved } from "../app/unsaved";
import { formatCount } from "../components/count";
import { asDropped, type Dropped, filesByHandle, givenFiles } from "../components/dropped";
import { messageOf } from "../components/Notice";
import type { ProgressState } from "../components/Progress";
import { Cancelled, CoreWorker } from "../worker/bridge";
import { readAhead } from "../worker/contents";
import { addModel } from "./models";

const filesPerCall = 32;
const stepsPerCall = 250;
const previewEveryMs = 2000;
const samplesPerCall = 32;
const exampleMaskCount = 120;

export interface Training {
  name: string;
  plannedSteps: number;
  losses: { step: number; loss: number }[];
  previews: GeneratedSample[];
  /** The page's copy of the model, as it was at the last stop. */
  modelKey?: number;
}

export const maskFiles = signal<Dropped[]>();
/** Every case table so far, as one. */
export const joinedTable = signal<Dropped>();
export const labels = signal("");
export const summary = signal<TrainingSummary>();
export const plannedSteps = signal<number>();
export const training = signal<Training>();
export const reading = signal<ProgressState>();
export const stepping = signal<ProgressState>();
export const trainingError = signal<string>();

const worker = new CoreWorker();
let isStopping = false;
let trainingCount = 0;

effect(() => setUnsaved("training", stepping.value !== undefined));

async function reporting(work: () => Promise<void>): Promise<void> {
  trainingError.value = undefined;
  try {
    await work();
  } catch (thrown) {
    if (!(thrown instanceof Cancelled)) trainingError.value = messageOf(thrown);
  }
}

export function forgetMasks(): void {
  worker.stop();
  maskFiles.value = joinedTable.value = summary.value = undefined;
  training.value = reading.value = trainingError.value = undefined;
}

async function joinTables(): Promise<void> {
  const bytes = await worker.call("joinedTrainingTable");
  joinedTable.value = bytes && asDropped({ path: "training cases.csv", bytes });
}

async function regroup(column: string | undefined): Promise<void> {
  summary.value = await worker.call("groupTrainingMasks", column);
  plannedSteps.value ??= summary.value.default_steps;
}

/** Without `labelSpec`, the encoding is worked out from the masks. */
export function readMasks(files: Dropped[], labelSpec = ""): Promise<void> {
  forgetMasks();
  const state = { label: "Reading the masks", done: 0, total: 0, startedMs: performance.now() };
  [maskFiles.value, labels.value, reading.value] = [files, labelSpec, state];
  return reporting(async () => {
    try {
      const contents = await worker.unlessCancelled(readAhead(filesByHandle(files, files.keys())));
      const total = await worker.call("openTrainingMasks", givenFiles(files), contents, labelSpec.trim() || undefined);
      for (let done = 0; done < total;) {
        done = await worker.call("readTrainingMasks", filesPerCall);
        reading.value = { ...state, done, total };
      }
      await joinTables();
      await regroup(undefined);
    } finally {
      if (reading.value?.startedMs === state.startedMs) reading.value = undefined;
    }
  });
}

export function readExampleMasks(): Promise<void> {
  return reporting(async () => {
    await readMasks((await worker.call("exampleTrainingFiles", exampleMaskCount)).map(asDropped));
  });
}

export function addTables(files: Dropped[]): Promise<void> {
  return reporting(async () => {
    await worker.call("addTrainingTables", files);
    await joinTables();
    await regroup(summary.value?.attribute);
  });
}

export function groupBy(column: string | undefined): Promise<void> {
  return reporting(() =>
    regroup(column).catch((thrown) => {
      // A new object draws the form again, with the column that still holds.
      summary.value &&= { ...summary.value };
      throw thrown;
    }),
  );
}

export function stop(): void {
  isStopping = true;
}

/** Trains until the planned steps are done or `stop` is called, and then offers the model for sampling. */
async function takeSteps(current: Training): Promise<void> {
  const doneSteps = (): number => current.losses.at(-1)?.step ?? 0;
  const [firstStep, startedMs] = [doneSteps(), performance.now()];
  let previewedMs = -Infinity;
  isStopping = false;
  try {
    for (let isLast = false; !isLast;) {
      const [done, total] = [doneSteps() - firstStep, current.plannedSteps - firstStep];
      stepping.value = { label: "Training", done, total, startedMs };
      const loss = (await worker.call("advanceTraining", stepsPerCall)) ?? NaN;
      current.losses.push({ step: Math.min(doneSteps() + stepsPerCall, current.plannedSteps), loss });
      isLast = isStopping || doneSteps() === current.plannedSteps;
      if (isLast || performance.now() - previewedMs > previewEveryMs) {
        [current.previews, previewedMs] = [await worker.call("previewTraining"), performance.now()];
        training.value = { ...current };
      }
    }
    const file = new File([(await worker.call("trainedModelBytes")) as BlobPart], "segfair-model.safetensors");
    const name = `${current.name} (${formatCount(doneSteps())} steps)`;
    training.value = {
      ...current,
      modelKey: await addModel(name, [{ path: file.name, file }], false, current.modelKey),
    };
  } finally {
    stepping.value = undefined;
  }
}

export function train(): Promise<void> {
  return reporting(async () => {
    const steps = plannedSteps.value ?? 0;
    stepping.value = { label: "Fitting the shapes", done: 0, total: 0, startedMs: performance.now() };
    await worker.call("startTraining", steps).finally(() => (stepping.value = undefined));
    await takeSteps({ name: `Your model ${++trainingCount}`, plannedSteps: steps, losses: [], previews: [] });
  });
}

export function resume(): Promise<void> {
  return reporting(async () => {
    if (training.value) await takeSteps({ ...training.value });
  });
}

/** Sets each sample's nearest training mask, and gives the distances among the training masks. */
export async function findCopies(samples: GeneratedSample[], advance: (count: number) => void): Promise<RealDistances> {
  for (let first = 0; first < samples.length; first += samplesPerCall) {
    const batch = samples.slice(first, first + samplesPerCall);
    const nearest = await worker.call(
      "nearestTrainingMasks",
      batch.map(({ outlines }) => outlines),
    );
    batch.forEach(({ record }, at) => (record.nearest = nearest[at]));
    advance(batch.length);
  }
  return worker.call("realDistances");
}
