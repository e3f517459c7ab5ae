// From dropped files to a study: plan, let the user correct, score.
import { batch, signal } from "@preact/signals";
import type {
  AnalysisOptions,
  Choices,
  Doubt,
  MissingRule,
  Plan,
  PooledTables,
  PoolOptions,
  Settings,
  SideChoice,
  SideSummary,
  Study,
} from "segfair/internal";
import { download } from "../components/download";
import { listed } from "../components/dropped";
import type { Listed } from "../components/folders";
import { messageOf } from "../components/Notice";
import { Cancelled } from "../worker/bridge";
import { type Job, JobRunner } from "../worker/job";
import { workerCount } from "../worker/pool";
import { addDropped, type Added, replacingEarlier, withoutRepeats } from "./add-dropped";
import { areFilesOpen, callCohort, closeFiles, cohortWorker, makePlan, openFiles, poolScores } from "./cohort-worker";
import { analysisOptions, settledOptions, showStudy, study } from "./results/state";
import { runJobs, scoringPool } from "./run-jobs";

const example = { caseCount: 240, seed: 1, name: "synthetic example.zip" };
const firstChoices: Choices = { ask_anatomy: true };

const runner = new JobRunner();
export const { progress, error } = runner;

export const dropped = signal<Added[]>([]);
export const choices = signal<Choices>(firstChoices);
/** Undefined when the files are tables of scores. */
export const plan = signal<Plan>();
/** Stands between a finished run and its results. */
export const doubt = signal<Doubt>();
/** Undefined when the files are masks. */
export const pooled = signal<Omit<PooledTables, "study">>();
export const poolOptions = signal<PoolOptions>({});
export const replayDifference = signal<string>();
/** The study on show is not that of the present files and choices. It is kept until a new one replaces it. */
export const isOutdated = signal(false);
export const isReviewing = signal(false);

let settings: Settings | undefined;
let settingsToApply: AnalysisOptions | undefined;
let warmUpsLeft = 6;

export function reportError(thrown: unknown): void {
  if (!(thrown instanceof Cancelled)) error.value = messageOf(thrown);
}

/** Starts the workers while the user reaches for the files. */
export function warmUp(): void {
  for (const worker of [cohortWorker, ...scoringPool.take(Math.min(workerCount(), 4))]) {
    worker.call("version").catch(reportError);
  }
  warmUpScoring().catch(reportError);
}

/** In short rounds, so that real work never waits for long. */
async function warmUpScoring(): Promise<void> {
  for (; warmUpsLeft > 0 && !progress.peek() && dropped.peek().length === 0; warmUpsLeft--) {
    await scoringPool.take(1)[0]?.call("warmUpScoring");
  }
}

/** After a failure the files are opened afresh, since the worker may have lost them. */
function start(label: string | undefined, work: (job: Job) => Promise<void>): void {
  void runner.start(label, (job) =>
    work(job).catch((thrown) => {
      if (!job.signal.aborted) closeFiles();
      throw thrown;
    }),
  );
}

function show(next: Study): void {
  const columns = (shown: Study | undefined): string =>
    JSON.stringify([shown?.methods, shown?.attributes.map(({ name }) => name)]);
  // Options that name columns or methods hold only while those stay.
  const options = settingsToApply ?? (columns(next) === columns(study.peek()) ? analysisOptions.peek() : {});
  settingsToApply = undefined;
  batch(() => {
    isOutdated.value = isReviewing.value = false;
    progress.value = undefined;
    showStudy(next, options);
  });
}

async function replan(job: Job): Promise<Plan> {
  if (!areFilesOpen()) await job.wait(openFiles(dropped.peek()));
  const next = await job.wait(makePlan(choices.peek()));
  batch(() => ([plan.value, choices.value, doubt.value] = [next, next.choices, undefined]));
  return next;
}

async function compareWithSettings(job: Job, { input_hashes }: Study): Promise<void> {
  replayDifference.value = settings && (await job.wait(callCohort("replayDifference", input_hashes)));
}

async function scorePlan(job: Job, first: Plan): Promise<void> {
  for (let current: Plan | undefined = first; current; current = await runJobs(job, dropped.peek(), current)) {
    plan.value = current;
  }
  // A worker's memory never shrinks, and the study is about to need room.
  scoringPool.stop();
  const [last, found] = await job.wait(Promise.all([callCohort("planAfterRun"), callCohort("doubt")]));
  batch(() => ([plan.value, doubt.value] = [last, choices.peek().as_read ? undefined : found]));
  if (!doubt.peek()) await showScored(job);
}

async function showScored(job: Job): Promise<void> {
  const scored = await job.wait(callCohort("study", choices.peek()));
  await compareWithSettings(job, scored);
  show(scored);
}

/** Whether the files are tables of scores. */
async function pool(job: Job): Promise<boolean> {
  const scoreTables = (of: typeof pooled.value): number => of?.tables.filter((table) => table.case_count).length ?? 0;
  let found = await job.wait(poolScores(poolOptions.peek()));
  const { missing_as_zero, distinct_structures, ...lasting } = poolOptions.peek();
  // These two answers were about the earlier tables, and must not silence a question about a new one.
  if (
    pooled.peek() &&
    scoreTables(found) > scoreTables(pooled.peek()) &&
    (missing_as_zero != null || distinct_structures)
  ) {
    found = await job.wait(poolScores((poolOptions.value = lasting)));
  }
  pooled.value = found && { tables: found.tables, problem: found.problem };
  if (found?.study) await compareWithSettings(job, found.study);
  if (found) closeFiles();
  if (found?.study) show(found.study);
  return found !== undefined;
}

async function takeIn(job: Job, files: Added[]): Promise<void> {
  batch(() => {
    dropped.value = files;
    isOutdated.value = true;
    plan.value = doubt.value = undefined;
    choices.value = { ...choices.peek(), as_read: false };
  });
  dropped.value = await job.wait(withoutRepeats(files));
  const found = await job.wait(openFiles(dropped.peek()));
  if (found && JSON.stringify(found) !== JSON.stringify(settings)) {
    [choices.value, poolOptions.value, pooled.value] = [found.reading, found.pooling ?? {}, undefined];
    settingsToApply = found.analysis;
  }
  settings = found;
  if (await pool(job)) return;
  const next = await replan(job);
  if (next.obstacles.length + next.questions.length === 0 && !next.has_inferred_labels) await scorePlan(job, next);
}

function read(files: Added[]): void {
  start("Reading the files", (job) => takeIn(job, files));
}

export function addFiles(added: Listed[]): void {
  if (dropped.peek()[0]?.path === example.name) startOver();
  // Settings that are dropped again are applied again.
  if (added.some(({ path }) => /^[^/]*\.json$/i.test(path))) settings = undefined;
  read(addDropped(dropped.peek(), added));
}

export function replaceEarlier(newer: Added): void {
  read(replacingEarlier(dropped.peek(), newer));
}

/** A path that ends in a slash stands for a folder. */
export function removeFiles(removed: string): void {
  const kept = dropped
    .peek()
    .filter(({ path }) => !(removed.endsWith("/") ? path.startsWith(removed) : path === removed));
  read(kept);
}

export function readAgain(): void {
  read(dropped.peek());
}

export function loadExample(): void {
  start("Drawing a synthetic cohort", async (job) => {
    const zip = await job.wait(cohortWorker.call("exampleCohort", example.caseCount, example.seed));
    // The example's second gap goes with size, which only the adjusted gap shows.
    settingsToApply = { adjust: ["structure size"] };
    await takeIn(job, [listed(new File([zip as BlobPart], example.name))]);
  });
}

export function choose(changes: Choices): void {
  batch(() => {
    choices.value = { ...choices.peek(), as_read: false, ...changes };
    [isOutdated.value, doubt.value] = [true, undefined];
  });
  start(undefined, async (job) => void (await replan(job)));
}

export function chooseForSides(changes: (readonly [SideSummary, Omit<SideChoice, "side">])[]): void {
  const sides = choices.peek().sides ?? [];
  const changed = changes.map(([{ name, source }, own]) => ({
    ...sides.find(({ side }) => side === name),
    ...own,
    side: name,
    source,
  }));
  choose({ sides: [...sides.filter(({ side }) => !changed.some((own) => own.side === side)), ...changed] });
}

/** Accepts the proposals on show. One that only comes up after that is shown, not accepted. */
export function confirmAndScore(): void {
  const shownQuestions = JSON.stringify(plan.peek()?.questions);
  start("Scoring", async (job) => {
    // A correction may still be on its way, and a cancelled run has closed the files.
    let next = await replan(job);
    if (next.questions.length > 0 && JSON.stringify(next.questions) === shownQuestions) {
      choices.value = next.confirmed;
      next = await replan(job);
    }
    if (next.obstacles.length + next.questions.length === 0) await scorePlan(job, next);
  });
}

export function scoreWith(proposal: Choices): void {
  choices.value = proposal;
  confirmAndScore();
}

export function keepReading(): void {
  batch(() => ([choices.value, doubt.value] = [{ ...choices.peek(), as_read: true }, undefined]));
  start("Making the tables", showScored);
}

export function decideMissing(missing: MissingRule): void {
  if (!plan.peek()) return choosePooling({ missing_as_zero: missing === "zero" });
  choices.value = { ...choices.peek(), missing };
  start(undefined, showScored);
}

export function choosePooling(changes: PoolOptions): void {
  poolOptions.value = { ...poolOptions.peek(), ...changes };
  readAgain();
}

export async function saveSettings(): Promise<void> {
  const saved: Settings = {
    segfair_version: "",
    reading: choices.peek(),
    pooling: pooled.peek() && poolOptions.peek(),
    analysis: await settledOptions(),
    input_hashes: study.peek()?.input_hashes ?? [],
  };
  download("segfair-settings.json", await cohortWorker.call("settingsFile", saved), "application/json");
}

export function cancel(): void {
  runner.cancel();
  scoringPool.stop();
  closeFiles();
}

export function startOver(): void {
  cancel();
  settings = settingsToApply = undefined;
  batch(() => {
    dropped.value = [];
    choices.value = firstChoices;
    poolOptions.value = {};
    plan.value = doubt.value = pooled.value = error.value = replayDifference.value = undefined;
    showStudy(undefined);
  });
  warmUp();
}
