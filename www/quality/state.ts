// The inputs, the results, and the steps from one to the other: read, compare, then baselines and groups.
import { batch, computed, signal } from "@preact/signals";
import type {
  FileProblem,
  GroupChoice,
  GroupQuality,
  QualityMetricWords,
  QualityOptions,
  QualitySummary,
  SampleGroups,
  SetProjection,
} from "segfair";
import { openView } from "../app/navigation";
import { mayDiscard, setUnsaved } from "../app/unsaved";
import { download } from "../components/download";
import { asDropped, type Dropped } from "../components/dropped";
import { messageOf } from "../components/Notice";
import type { ProgressState } from "../components/Progress";
import { Cancelled, CoreWorker, WorkerCrashed } from "../worker/bridge";
import { WorkerPool } from "../worker/pool";
import { SetSource } from "./source";
import type { Features, Likeness, Side, Stage } from "./tasks";

export const sides = ["real", "generated"] as const;
const automaticGroups: GroupChoice = { by: undefined, patient: "auto" };

export const sources = signal<Partial<Record<Side, SetSource>>>({});
export const tables = signal<Partial<Record<Side, Dropped>>>({});
/** Undefined while a network is chosen but not yet given. */
export const features = signal<Features | undefined>({ kind: "pixels" });
/** The network that was last given, so that a look at other features does not cost its results. */
export const lastNetwork = signal<Features>();
export const options = signal<QualityOptions>();
export const groupChoice = signal(automaticGroups);
export const isExample = signal(false);

export const progress = signal<ProgressState>();
export const error = signal<string>();
/** Files that gave no sample, while the user has not yet agreed to go on without them. */
export const unreadable = signal<FileProblem[]>([]);
export const wasCancelled = signal(false);

const metrics = signal<QualityMetricWords[]>([]);
export const summary = signal<QualitySummary>();
export const scoredMetrics = computed(() =>
  metrics.value.filter(({ metric }) => summary.value?.scores[metric] !== undefined),
);
export const projection = signal<SetProjection>();
export const sampleGroups = signal<SampleGroups>();
/** The whole sets, then each group, as they arrive. */
export const groupResults = signal<GroupQuality[]>([]);

const workers = { pool: new WorkerPool(), holder: new CoreWorker() };
/** Answers while the holder is busy or stopped. */
const clerk = new CoreWorker();
const stageChannel = new BroadcastChannel(`segfair-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`);
let stagePrefix = "";
let agreedToLeaveOut = false;
/** Came with samples from the generate view, and describes no others. */
let tableOfSamples: Dropped | undefined;
let isHeld = false;
let currentJob = 0;

stageChannel.onmessage = ({ data: [name, done, total] }: MessageEvent<Stage>) => {
  if (progress.value) showProgress(stagePrefix + name, done, total);
};

function showProgress(label: string, done = 0, total = 0): void {
  const startedMs = progress.value?.label === label ? progress.value.startedMs : performance.now();
  progress.value = { label, done, total, startedMs };
}

/** Waits for a promise, and ends a job that has been replaced. */
type Step = <Value>(promise: Promise<Value>) => Promise<Value>;

/** Runs `work` in place of any earlier job. */
async function startJob(work: (step: Step) => Promise<void>): Promise<void> {
  const job = ++currentJob;
  [error.value, wasCancelled.value, stagePrefix] = [undefined, false, ""];
  try {
    await work(async (promise) => {
      const value = await promise;
      if (job !== currentJob) throw new Cancelled();
      return value;
    });
  } catch (thrown) {
    if (job !== currentJob) return;
    error.value = messageOf(thrown);
    workers.pool.stop();
    if (thrown instanceof WorkerCrashed) isHeld = false;
  }
  if (job === currentJob) progress.value = undefined;
}

function stopWorkers(): void {
  currentJob++;
  workers.pool.stop();
  workers.holder.stop();
  isHeld = false;
  progress.value = undefined;
}

function clearResults(): void {
  batch(() => {
    summary.value = projection.value = sampleGroups.value = error.value = undefined;
    [groupResults.value, unreadable.value, wasCancelled.value] = [[], [], false];
  });
}

async function scoreGroups(step: Step): Promise<void> {
  const { holder } = workers;
  groupResults.value = [];
  showProgress("Real against real");
  const found = await step(holder.call("findSampleGroups", tables.value, groupChoice.value));
  sampleGroups.value = found;
  for (const group of [undefined, ...found.groups]) {
    stagePrefix = group ? `${group.attribute}, ${group.label}: ` : "";
    const result = await step(holder.call("scoreSampleGroup", group, found.patients));
    groupResults.value = [...groupResults.value, result];
    projection.value ??= await step(holder.call("projectSets"));
  }
}

async function scoreSets(step: Step): Promise<void> {
  showProgress("Comparing the sets");
  const chosen = (options.value ??= await step(workers.holder.call("defaultQualityOptions")));
  metrics.value = await step(workers.holder.call("qualityMetrics"));
  summary.value = await step(workers.holder.call("compareHeldSets", chosen));
  await scoreGroups(step);
}

/** Starts again from the files. Images whose features are known are not read again. */
export function compare(): void {
  stopWorkers();
  clearResults();
  const [{ real, generated }, chosen] = [sources.value, features.value];
  setUnsaved("network features", false);
  if (!real || !generated || !chosen) return;
  void startJob(async (step) => {
    showProgress("Listing the files");
    await step(workers.holder.call("reportQualityStagesOn", stageChannel.name));
    for (const source of [real, generated]) await step(source.plan(workers.holder, chosen));
    setUnsaved("network features", chosen.kind === "network");
    for (const source of [real, generated]) {
      const label = `Reading the ${source.side} set`;
      showProgress(label);
      await step(source.load(workers, chosen, (done, total) => showProgress(label, done, total)));
    }
    workers.pool.stop();
    const leftOut = await step(workers.holder.call("filesLeftOut"));
    isHeld = true;
    if (leftOut.length > 0 && !agreedToLeaveOut) unreadable.value = leftOut;
    else await scoreSets(step);
  });
}

export function cancel(): void {
  stopWorkers();
  wasCancelled.value = true;
}

export function leaveOutUnreadable(): void {
  agreedToLeaveOut = true;
  clearResults();
  void startJob(scoreSets);
}

export function setOptions(chosen: QualityOptions): void {
  options.value = chosen;
  if (!isHeld || progress.value || unreadable.value.length > 0) return compare();
  clearResults();
  void startJob(scoreSets);
}

export function setGroupChoice(choice: GroupChoice): void {
  groupChoice.value = choice;
  if (summary.value && isHeld) void startJob(scoreGroups);
  else if (summary.value) compare();
}

export function setTable(side: Side, table: Dropped | undefined): void {
  tables.value = { ...tables.value, [side]: table };
  setGroupChoice(side === "real" ? automaticGroups : groupChoice.value);
}

export function setFeatures(chosen: Features | undefined): void {
  [features.value, agreedToLeaveOut] = [chosen, false];
  if (chosen?.kind === "network") lastNetwork.value = chosen;
  compare();
}

function replaceFiles(files: Partial<Record<Side, Dropped[]>>): void {
  // Nothing of the example may be mistaken for the user's own.
  if (isExample.value) [sources.value, tables.value, groupChoice.value] = [{}, {}, automaticGroups];
  [isExample.value, agreedToLeaveOut] = [false, false];
  for (const side of sides) {
    const dropped = files[side];
    if (dropped) sources.value = { ...sources.value, [side]: new SetSource(side, dropped) };
  }
}

export function setFiles(side: Side, dropped: Dropped[]): void {
  if (tables.value[side] === tableOfSamples) tables.value = { ...tables.value, [side]: undefined };
  replaceFiles({ [side]: dropped });
  compare();
}

export interface MaskSet {
  masks: Dropped[];
  table: Dropped | undefined;
  /** Where they were not worked out from the masks. */
  labels?: string;
}

/** Opens this view on two sets of masks, compared by their outlines. Without `real`, the view keeps or asks for one. */
export function compareMasks(real: MaskSet | undefined, generated: MaskSet): void {
  replaceFiles({ real: real?.masks, generated: generated.masks });
  tables.value = { real: real ? real.table : tables.value.real, generated: generated.table };
  [groupChoice.value, tableOfSamples] = [automaticGroups, generated.table];
  setFeatures({ kind: "outlines", choices: real?.labels ? { real: { side: "real", labels: real.labels } } : {} });
  openView("quality");
}

export function loadExample(): Promise<void> {
  return startJob(async (step) => {
    const [real, generated, cases] = await step(clerk.call("qualityExample"));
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
export async function likenessOf(side: Side, index: number, name: string): Promise<Likeness> {
  return sources.value[side]?.likeness(workers.holder, index, name).catch(() => undefined);
}

function showError(thrown: unknown): void {
  if (!(thrown instanceof Cancelled)) error.value = messageOf(thrown);
}

export function saveReport(format: "json" | "csv"): void {
  if (!summary.value) return;
  const report = { summary: summary.value, groups: groupResults.value, group_notes: sampleGroups.value?.notes ?? [] };
  clerk
    .call(format === "json" ? "qualityJson" : "qualityCsv", report)
    .then(
      (text) => download(`quality.${format}`, text, format === "json" ? "application/json" : "text/csv"),
      showError,
    );
}

export function saveSetFeatures(side: Side): void {
  workers.holder.call("saveFeatures", side).then((zip) => {
    download(`${side}-features.zip`, zip, "application/zip");
    setUnsaved("network features", false);
  }, showError);
}
