// The inputs and the results. The core's run says what to do next, and this has workers do it.
import { batch, computed, signal } from "@preact/signals";
import type {
  CaseTableFile,
  FileProblem,
  GroupChoice,
  QualityOptions,
  QualityReport,
  QualityStep,
  SampleGroups,
  SetProjection,
  SetSide,
} from "segfair/internal";
import { mayDiscard, setUnsaved } from "../components/unsaved";
import { download } from "../components/download";
import { asDropped, type Dropped } from "../components/dropped";
import type { CompareSamples } from "../components/mask-set";
import { messageOf } from "../components/Notice";
import { Cancelled, CoreWorker, WorkerCrashed } from "../worker/bridge";
import { type Job, JobRunner } from "../worker/job";
import { WorkerPool } from "../worker/pool";
import { SetSource } from "./source";
import type { Features, Preview, Stage } from "../worker/tasks/quality";

export type Compared = Extract<QualityStep, { kind: "compared" }>;
export type Scored = Extract<QualityStep, { kind: "scored" }>;

export const sides = ["real", "generated"] as const;
const automaticGroups: GroupChoice = { by: undefined, patient: "auto" };

export const sources = signal<Partial<Record<SetSide, SetSource>>>({});
export const tables = signal<Partial<Record<SetSide, Dropped>>>({});
/** Undefined while a network is chosen but not yet given. */
export const features = signal<Features | undefined>({ kind: "pixels" });
/** The network that was last given, so that a look at other features does not cost its results. */
export const lastNetwork = signal<Features>();
export const groupChoice = signal(automaticGroups);
export const isExample = signal(false);

const jobs = new JobRunner();
export const { progress, error } = jobs;
/** Files that gave no sample, while the user has not yet agreed to go on without them. */
export const unreadable = signal<FileProblem[]>([]);
export const wasCancelled = signal(false);

export const compared = signal<Compared>();
export const projection = signal<SetProjection>();
export const sampleGroups = signal<SampleGroups>();
/** The whole sets, then each group, as they arrive. */
export const scoredGroups = signal<Scored[]>([]);
export const report = signal<QualityReport>();

/** Samples from the generate view, their table, and their model's training masks if those came with them. */
const sent = signal<{ samples?: SetSource; table?: Dropped; training?: SetSource }>();
export const lacksTrainingSet = computed(() => {
  const [{ real, generated }, { samples, training } = {}] = [sources.value, sent.value];
  return !!generated && generated === samples && (!real || real !== training);
});

const workers = { pool: new WorkerPool(), setsWorker: new CoreWorker() };
const { setsWorker } = workers;
/** Makes the example and the reports' files, even while the sets' worker is busy or stopped. */
const filesWorker = new CoreWorker();
const stageChannel = new BroadcastChannel(`segfair-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`);
/** Undefined for the defaults. */
let options: QualityOptions | undefined;
let agreedToLeaveOut = false;
/** Whether both sets are in their worker. */
let isHeld = false;

function stopWorkers(): void {
  jobs.cancel();
  workers.pool.stop();
  setsWorker.stop();
  isHeld = false;
}

function clearResults(): void {
  batch(() => {
    compared.value = projection.value = sampleGroups.value = report.value = error.value = undefined;
    [scoredGroups.value, unreadable.value, wasCancelled.value] = [[], [], false];
  });
}

/** Shows the stages that the sets' worker reports while it is on `call`. */
function withStages<Value>(job: Job, call: Promise<Value>, group?: string): Promise<Value> {
  const show = ({ data: [stage, done, total] }: MessageEvent<Stage>): void =>
    job.report(group ? `${group}: ${stage}` : stage, done, total);
  stageChannel.addEventListener("message", show);
  return job.wait(call.finally(() => stageChannel.removeEventListener("message", show)));
}

async function sendGrouping(job: Job): Promise<void> {
  const files: CaseTableFile[] = [];
  for (const side of sides) {
    const table = tables.value[side];
    if (table) files.push({ side, path: table.path, bytes: new Uint8Array(await job.wait(table.file.arrayBuffer())) });
  }
  await job.wait(setsWorker.call("setQualityGrouping", files, groupChoice.value));
}

/** Waits for each step and never cuts one short, since new groups can go on from the sets that the worker holds. */
async function computeStep(job: Job, group: string | undefined): Promise<void> {
  job.report(compared.value ? "Real against real" : "Comparing the sets");
  const step = await withStages(job, setsWorker.call("computeQuality"), group);
  if (step.kind === "compared") {
    compared.value = step;
    // Only now, so that a faulty table leaves the scores on show, and with them the place to give another.
    await sendGrouping(job);
  } else if (step.kind === "grouped") {
    sampleGroups.value = step.groups;
  } else {
    scoredGroups.value = [...scoredGroups.value, step];
    projection.value ??= await withStages(job, setsWorker.call("projectSets"));
  }
}

async function doWork(job: Job): Promise<void> {
  for (;;) {
    const work = await job.wait(setsWorker.call("nextQualityWork"));
    isHeld = work.kind !== "read";
    if (isHeld) workers.pool.stop();
    switch (work.kind) {
      case "read": {
        const [source, chosen] = [sources.value[work.side], features.value];
        if (!source || !chosen) return;
        await withStages(job, source.load(job, workers, chosen));
        await job.call(setsWorker, "recordHeldSet", work.side);
        break;
      }
      case "confirm":
        if (!agreedToLeaveOut) return void (unreadable.value = work.left_out);
        await job.wait(setsWorker.call("leaveOutUnreadable"));
        break;
      case "compute":
        await computeStep(job, work.group);
        break;
      case "finish":
        return void (report.value = await job.wait(setsWorker.call("finishQuality")));
    }
  }
}

/** Takes the run on from where `prepare` leaves it. */
function proceed(label: string, prepare?: (job: Job) => Promise<void>): void {
  wasCancelled.value = false;
  void jobs.start(label, async (job) => {
    try {
      await prepare?.(job);
      await doWork(job);
    } catch (thrown) {
      if (thrown instanceof WorkerCrashed) isHeld = false;
      if (!job.signal.aborted) workers.pool.stop();
      throw thrown;
    }
  });
}

/** Starts again from the files. Images whose features are known are not read again. */
export function compare(): void {
  stopWorkers();
  clearResults();
  const [{ real, generated }, chosen] = [sources.value, features.value];
  setUnsaved("network features", false);
  if (!real || !generated || !chosen) return;
  proceed("Listing the files", async (job) => {
    await job.call(setsWorker, "reportQualityStagesOn", stageChannel.name);
    if (options) await job.call(setsWorker, "setQualityOptions", options);
    for (const source of [real, generated]) await source.plan(job, setsWorker, chosen);
    setUnsaved("network features", chosen.kind === "network");
  });
}

export function cancel(): void {
  stopWorkers();
  wasCancelled.value = true;
}

export function leaveOutUnreadable(): void {
  agreedToLeaveOut = true;
  clearResults();
  proceed("Comparing the sets");
}

export function setOptions(chosen: QualityOptions): void {
  options = chosen;
  if (!isHeld || progress.value) return compare();
  clearResults();
  proceed("Comparing the sets", (job) => job.call(setsWorker, "setQualityOptions", chosen));
}

export function setGroupChoice(choice: GroupChoice): void {
  groupChoice.value = choice;
  if (!compared.value) return;
  if (!isHeld) return compare();
  [scoredGroups.value, report.value] = [[], undefined];
  proceed("Real against real", sendGrouping);
}

export function setTable(side: SetSide, table: Dropped | undefined): void {
  tables.value = { ...tables.value, [side]: table };
  setGroupChoice(side === "real" ? automaticGroups : groupChoice.value);
}

export function setFeatures(chosen: Features | undefined): void {
  [features.value, agreedToLeaveOut] = [chosen, false];
  if (chosen?.kind === "network") lastNetwork.value = chosen;
  compare();
}

function replaceFiles(files: Partial<Record<SetSide, Dropped[]>>): void {
  // Nothing of the example may be mistaken for the user's own.
  if (isExample.value) [sources.value, tables.value, groupChoice.value] = [{}, {}, automaticGroups];
  [isExample.value, agreedToLeaveOut] = [false, false];
  for (const side of sides) {
    const dropped = files[side];
    if (dropped) sources.value = { ...sources.value, [side]: new SetSource(side, dropped) };
  }
}

export function setFiles(side: SetSide, dropped: Dropped[]): void {
  if (tables.value[side] === sent.value?.table) tables.value = { ...tables.value, [side]: undefined };
  replaceFiles({ [side]: dropped });
  compare();
}

/** Compares samples by their outlines. Without `training`, the view keeps the user's own real set or asks for one. */
export const compareSamples: CompareSamples = (samples, training) => {
  const earlier = sent.value?.training;
  // They came with another model's samples.
  if (earlier && earlier === sources.value.real) [sources.value, tables.value] = [{}, {}];
  replaceFiles({ real: training?.masks, generated: samples.masks });
  tables.value = { real: training ? training.table : tables.value.real, generated: samples.table };
  groupChoice.value = automaticGroups;
  sent.value = { samples: sources.value.generated, table: samples.table, training: training && sources.value.real };
  const labels = training?.labels;
  setFeatures({ kind: "outlines", choices: labels ? { real: { side: "real", labels } } : {} });
};

export function loadExample(): Promise<void> {
  return jobs.start(undefined, async (job) => {
    const [real, generated, cases] = await job.call(filesWorker, "qualityExample");
    const file = (bytes: Uint8Array, path: string): Dropped => asDropped({ path, bytes });
    replaceFiles({ real: [file(real, "real.zip")], generated: [file(generated, "generated.zip")] });
    [tables.value, groupChoice.value, isExample.value] = [{ real: file(cases, "cases.csv") }, automaticGroups, true];
    setFeatures({ kind: "pixels" });
  });
}

export function startOver(): void {
  if (!mayDiscard("network features", "The network’s features have not been saved. Discard them?")) return;
  [sources.value, tables.value, groupChoice.value, isExample.value] = [{}, {}, automaticGroups, false];
  compare();
}

/** Nothing for a sample that has no picture, such as a row of a matrix. */
export async function previewOf(side: SetSide, index: number, name: string): Promise<Preview> {
  return sources.value[side]?.preview(setsWorker, index, name).catch(() => undefined);
}

function showError(thrown: unknown): void {
  if (!(thrown instanceof Cancelled)) error.value = messageOf(thrown);
}

export function saveReport(format: "json" | "csv"): void {
  if (!report.value) return;
  filesWorker
    .call(format === "json" ? "qualityJson" : "qualityCsv", report.value)
    .then(
      (text) => download(`quality.${format}`, text, format === "json" ? "application/json" : "text/csv"),
      showError,
    );
}

export function saveSetFeatures(side: SetSide): void {
  setsWorker.call("saveFeatures", side).then((zip) => {
    download(`${side}-features.zip`, zip, "application/zip");
    setUnsaved("network features", false);
  }, showError);
}
