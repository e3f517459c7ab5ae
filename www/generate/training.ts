// The user's masks, and training on them.
import { effect, signal } from "@preact/signals";
import type { GeneratedSample, TrainingSummary } from "segfair/internal";
import { setUnsaved } from "../components/unsaved";
import { formatCount } from "../components/count";
import { asDropped, type Dropped, filesByHandle, givenFiles } from "../components/dropped";
import type { MaskSet } from "../components/mask-set";
import { isNamedAsTable } from "../components/table-files";
import { CoreWorker } from "../worker/bridge";
import { readAhead } from "../worker/contents";
import { type Job, JobRunner } from "../worker/job";
import { addModel } from "./models";

const filesPerCall = 32;
const stepsPerCall = 250;
const previewEveryMs = 2000;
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

/** Holds the masks and the model in training. */
export const masksWorker = new CoreWorker();
/** Reading the masks, and then their tables and groups. */
export const intake = new JobRunner();
export const stepping = new JobRunner();
/** Unlike cancelling, stopping keeps the model as it is. */
let isStopping = false;
let trainingCount = 0;

effect(() => setUnsaved("training", stepping.progress.value !== undefined));

export function droppedMasks(): MaskSet | undefined {
  const masks = maskFiles.value?.filter((file) => !isNamedAsTable(file));
  return masks && { masks, table: joinedTable.value, labels: labels.value.trim() || undefined };
}

export function forgetMasks(): void {
  for (const jobs of [intake, stepping]) jobs.cancel();
  masksWorker.stop();
  maskFiles.value = joinedTable.value = summary.value = undefined;
  training.value = intake.error.value = stepping.error.value = undefined;
}

/** Takes the tables and groups as they now are in the worker. */
async function describe(job: Job, column: string | undefined): Promise<void> {
  const [described, bytes] = await job.wait(
    Promise.all([masksWorker.call("groupTrainingMasks", column), masksWorker.call("joinedTrainingTable")]),
  );
  joinedTable.value = bytes && asDropped({ path: "training cases.csv", bytes });
  summary.value = described;
  plannedSteps.value ??= summary.value.default_steps;
}

/** Without `labelSpec`, the encoding is worked out from the masks. */
export function readMasks(files: Dropped[], labelSpec = ""): Promise<void> {
  forgetMasks();
  [maskFiles.value, labels.value] = [files, labelSpec];
  const label = "Reading the masks";
  return intake.start(label, async (job) => {
    const contents = await job.wait(readAhead(filesByHandle(files, files.keys())));
    const spec = labelSpec.trim() || undefined;
    const total = await job.call(masksWorker, "openTrainingMasks", givenFiles(files), contents, spec);
    for (let done = 0; done < total;) {
      done = await job.call(masksWorker, "readTrainingMasks", filesPerCall);
      job.report(label, done, total);
    }
    await describe(job, undefined);
  });
}

export function readExampleMasks(): Promise<void> {
  return intake.start(undefined, async (job) => {
    void readMasks((await job.call(masksWorker, "exampleTrainingFiles", exampleMaskCount)).map(asDropped));
  });
}

export function addTables(files: Dropped[]): Promise<void> {
  return intake.start(undefined, async (job) => {
    await job.wait(masksWorker.call("addTrainingTables", files));
    await describe(job, summary.value?.attribute);
  });
}

export function groupBy(column: string | undefined): Promise<void> {
  return intake.start(undefined, (job) =>
    describe(job, column).catch((thrown) => {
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
async function takeSteps(job: Job, current: Training): Promise<void> {
  const doneSteps = (): number => current.losses.at(-1)?.step ?? 0;
  const firstStep = doneSteps();
  let previewedMs = -Infinity;
  isStopping = false;
  for (let isLast = false; !isLast;) {
    job.report("Training", doneSteps() - firstStep, current.plannedSteps - firstStep);
    const loss = (await job.call(masksWorker, "advanceTraining", stepsPerCall)) ?? NaN;
    current.losses.push({ step: Math.min(doneSteps() + stepsPerCall, current.plannedSteps), loss });
    isLast = isStopping || doneSteps() === current.plannedSteps;
    if (isLast || performance.now() - previewedMs > previewEveryMs) {
      [current.previews, previewedMs] = [await job.call(masksWorker, "previewTraining"), performance.now()];
      training.value = { ...current };
    }
  }
  const file = new File([(await job.call(masksWorker, "trainedModelBytes")) as BlobPart], "segfair-model.safetensors");
  const name = `${current.name} (${formatCount(doneSteps())} steps)`;
  const modelKey = await job.wait(addModel(name, [{ path: file.name, file }], false, current.modelKey));
  training.value = { ...current, modelKey };
}

export function train(): Promise<void> {
  intake.error.value = undefined;
  return stepping.start("Fitting the shapes", async (job) => {
    const steps = plannedSteps.value ?? 0;
    await job.call(masksWorker, "startTraining", steps);
    await takeSteps(job, { name: `Your model ${++trainingCount}`, plannedSteps: steps, losses: [], previews: [] });
  });
}

export function resume(): Promise<void> {
  return stepping.start(undefined, async (job) => {
    if (training.value) await takeSteps(job, { ...training.value });
  });
}
