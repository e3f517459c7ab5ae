// From dropped files to a study: plan, let the user correct, score.
import { batch, signal } from "@preact/signals";
import type {
  AnalysisOptions,
  Choices,
  MissingRule,
  PackedStudy,
  Plan,
  PoolOptions,
  Settings,
  SideChoice,
} from "segfair";
import { download } from "../components/download";
import { listed } from "../components/dropped";
import type { Listed } from "../components/folders";
import { messageOf } from "../components/Notice";
import type { ProgressState } from "../components/Progress";
import { analysisOptions, showStudy, study } from "../results/state";
import { Cancelled } from "../worker/bridge";
import { workerCount } from "../worker/pool";
import { addDropped } from "./add-dropped";
import { callCohort, closeFiles, cohortWorker, makePlan, openFiles, poolScores, reconsider } from "./cohort-worker";
import { runJobs, scoringPool } from "./run-jobs";

const example = { caseCount: 240, seed: 1, name: "synthetic example.zip" };
/** Drawing the progress more often takes time from the workers. */
const progressIntervalMs = 300;
const firstChoices: Choices = { expect_optic: true };
// Until the user decides, a case that a method lacks must not improve its mean.
const firstPoolOptions: PoolOptions = { missing_as_zero: true };

export const dropped = signal<Listed[]>([]);
export const choices = signal<Choices>(firstChoices);
/** Undefined when the files are tables of scores. */
export const plan = signal<Plan>();
export const poolOptions = signal<PoolOptions>(firstPoolOptions);
export const progress = signal<ProgressState>();
export const error = signal<string>();
export const replayDifference = signal<string>();
/** The study on show is not that of the present files and choices. It is kept until a new one replaces it. */
export const isOutdated = signal(false);

let settings: Settings | undefined;
let settingsToApply: AnalysisOptions | undefined;
let isOpen = false;
let latestStep = 0;
let rehearsalsLeft = 6;

/** Starts the workers while the user reaches for the files. */
export function warmUp(): void {
  const report = (thrown: unknown): unknown => thrown instanceof Cancelled || (error.value = messageOf(thrown));
  for (const worker of [cohortWorker, ...scoringPool.take(Math.min(workerCount(), 4))]) {
    worker.call("version").catch(report);
  }
  rehearse().catch(report);
}

/** In short rounds, so that real work never waits for long. */
async function rehearse(): Promise<void> {
  for (const idleStep = latestStep; rehearsalsLeft > 0 && idleStep === latestStep; rehearsalsLeft--) {
    await scoringPool.take(1)[0]?.call("rehearseScoring");
  }
}

/** Runs one thing that the user asked for. `check` throws once a later one has taken over. */
async function step(label: string | undefined, work: (check: () => void) => Promise<void>): Promise<void> {
  const own = ++latestStep;
  if (progress.peek()?.total) scoringPool.stop();
  error.value = undefined;
  progress.value = label ? { label, done: 0, total: 0, startedMs: performance.now() } : undefined;
  try {
    await work(() => {
      if (own !== latestStep) throw new Cancelled("Cancelled");
    });
  } catch (thrown) {
    if (own === latestStep && !(thrown instanceof Cancelled)) {
      error.value = messageOf(thrown);
      isOpen = false;
    }
  } finally {
    if (own === latestStep) progress.value = undefined;
  }
}

function show(next: PackedStudy): void {
  const columns = (shown: typeof study.value): string =>
    JSON.stringify([shown?.methods, shown?.attributes.map(({ name }) => name)]);
  // Options that name columns or methods hold only while those stay.
  const options = settingsToApply ?? (columns(next.outline) === columns(study.peek()) ? analysisOptions.peek() : {});
  settingsToApply = undefined;
  batch(() => {
    isOutdated.value = false;
    progress.value = undefined;
    showStudy(next, options);
  });
}

async function replan(check: () => void): Promise<Plan> {
  if (!isOpen) await openFiles(dropped.peek());
  isOpen = true;
  const next = await makePlan(choices.peek());
  check();
  return (plan.value = next);
}

async function scorePlan(first: Plan, check: () => void): Promise<void> {
  for (let current: Plan | undefined = first; current; current = await reconsider()) {
    const startedMs = performance.now();
    let drawnMs = -Infinity;
    check();
    plan.value = current;
    await runJobs(dropped.peek(), current, (done, total) => {
      check();
      if (performance.now() - drawnMs < progressIntervalMs) return;
      drawnMs = performance.now();
      progress.value = { label: "Scoring", done, total, startedMs };
    });
  }
  check();
  // A worker's memory never shrinks, and the study is about to need room.
  scoringPool.stop();
  const scored = await callCohort("packedStudy", choices.peek());
  const difference = settings && (await callCohort("replayDifference", scored.outline));
  check();
  replayDifference.value = difference;
  show(scored);
}

async function takeIn(added: Listed[], check: () => void): Promise<void> {
  batch(() => {
    dropped.value = addDropped(dropped.peek(), added);
    isOutdated.value = true;
    plan.value = undefined;
  });
  const found = await openFiles(dropped.peek());
  isOpen = true;
  if (found && JSON.stringify(found) !== JSON.stringify(settings)) {
    choices.value = found.reading;
    settingsToApply = found.analysis;
  }
  settings = found;
  const pooled = await poolScores(poolOptions.peek());
  check();
  if (pooled) return show(pooled);
  const next = await replan(check);
  if (next.obstacles.length + next.questions.length === 0 && !next.has_inferred_labels) await scorePlan(next, check);
}

export function addFiles(added: Listed[]): void {
  if (dropped.peek()[0]?.path === example.name) startOver();
  void step("Reading the files", (check) => takeIn(added, check));
}

export function loadExample(): void {
  void step("Drawing a synthetic cohort", async (check) => {
    const zip = await cohortWorker.call("exampleCohort", example.caseCount, example.seed);
    check();
    await takeIn([listed(new File([zip as BlobPart], example.name))], check);
  });
}

export function choose(changes: Choices): void {
  batch(() => {
    choices.value = { ...choices.peek(), ...changes };
    isOutdated.value = true;
  });
  void step(undefined, async (check) => void (await replan(check)));
}

export function chooseForSide(side: string, changes: Omit<SideChoice, "side">): void {
  const sides = choices.peek().sides ?? [];
  const changed = { ...sides.find((choice) => choice.side === side), ...changes, side };
  choose({ sides: [...sides.filter((choice) => choice.side !== side), changed] });
}

export function reviewFiles(): void {
  choose({});
}

/** Accepts the proposals on show. One that only comes up after that is shown, not accepted. */
export function confirmAndScore(): void {
  const shownQuestions = JSON.stringify(plan.peek()?.questions);
  void step("Scoring", async (check) => {
    // A correction may still be on its way, and a cancelled run has closed the files.
    let next = await replan(check);
    if (next.questions.length > 0 && JSON.stringify(next.questions) === shownQuestions) {
      choices.value = next.confirmed;
      next = await replan(check);
    }
    if (next.obstacles.length + next.questions.length === 0) await scorePlan(next, check);
  });
}

export function decideMissing(missing: MissingRule): void {
  choices.value = { ...choices.peek(), missing };
  if (!plan.peek()) return choosePooling({ missing_as_zero: missing === "zero" });
  void step(undefined, async () => show(await callCohort("packedStudy", choices.peek())));
}

export function choosePooling(changes: PoolOptions): void {
  poolOptions.value = { ...poolOptions.peek(), ...changes };
  void step("Pooling the scores", (check) => takeIn([], check));
}

export async function saveSettings(): Promise<void> {
  const input_hashes = study.peek()?.input_hashes ?? [];
  const saved = { segfair_version: "", reading: choices.peek(), analysis: analysisOptions.peek(), input_hashes };
  download("segfair-settings.json", await cohortWorker.call("settingsFile", saved), "application/json");
}

export function cancel(): void {
  latestStep++;
  progress.value = undefined;
  scoringPool.stop();
  closeFiles();
  isOpen = false;
}

export function startOver(): void {
  cancel();
  settings = settingsToApply = undefined;
  batch(() => {
    dropped.value = [];
    choices.value = firstChoices;
    poolOptions.value = firstPoolOptions;
    plan.value = error.value = replayDifference.value = undefined;
    showStudy(undefined);
  });
  warmUp();
}
