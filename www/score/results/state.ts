// The study on show, and its analysis. Estimates come from one worker at once, and others do the resampling.
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type {
  AnalysisOptions,
  AnalysisSummary,
  ColumnChoice,
  ExportFormat,
  FinishedTask,
  KeptName,
  KeyedTask,
  SharedNames,
  Study,
  StudyAnalyser,
} from "segfair/internal";
import { messageOf } from "../../components/Notice";
import { setUnsaved } from "../../components/unsaved";
import { Cancelled } from "../../worker/bridge";
import { type Job, JobRunner } from "../../worker/job";
import type { StudyQuery } from "../../worker/tasks/study";
import { Resamplers } from "./resamplers";
import { StudyWorker } from "./study-worker";

export const study = signal<Study>();
export const scoreCount = computed(() => study.value?.scores.status.length ?? 0);
/** What the user chose. The core fills in the rest. */
export const analysisOptions = signal<AnalysisOptions>({});

export interface Shown {
  /** Without what the core filled in, which would pass for the user's own answers. */
  chosen: AnalysisOptions;
  summary: AnalysisSummary;
  columns: ColumnChoice[];
}

const estimating = new JobRunner();

/** Stays as it is when new options are refused, so that they can be corrected. */
export const shown = signal<Shown>();
export const problem = estimating.error;

/** The attribute whose detail is on show, by its name, and a structure's name or a piece of it. */
export const focus = signal<{ attribute?: string; filter: string }>({ filter: "" });

const front = new StudyWorker();
const resamplers = new Resamplers();
let estimated = Promise.resolve();

export function showStudy(next: Study | undefined, options: AnalysisOptions = {}): void {
  batch(() => {
    study.value = next;
    analysisOptions.value = options;
  });
}

export function choose(choices: AnalysisOptions): void {
  analysisOptions.value = { ...analysisOptions.value, ...choices };
}

export function markScoresSaved(): void {
  setUnsaved("scores", false);
}

export function reportProblem(thrown: unknown): void {
  if (!(thrown instanceof Cancelled)) problem.value = messageOf(thrown);
}

function currentStudy(): Study {
  const current = study.peek();
  if (!current) throw new Cancelled();
  return current;
}

/** The options once the tables have caught up with them. Nothing is saved while the page shows why they cannot. */
export async function settledOptions(): Promise<AnalysisOptions> {
  const invalid = document.querySelector<HTMLInputElement>(".analysis-controls input:invalid");
  invalid?.reportValidity();
  for (let awaited; awaited !== estimated;) await (awaited = estimated);
  if (invalid || shown.peek()?.chosen !== analysisOptions.peek()) throw new Cancelled();
  return analysisOptions.peek();
}

type AfterOptions<Name extends StudyQuery> =
  Parameters<StudyAnalyser[Name]> extends [unknown, ...infer Rest] ? Rest : never;

/** Asks about the analysis on show. */
export async function ask<Name extends StudyQuery>(
  query: Name,
  ...rest: AfterOptions<Name>
): Promise<ReturnType<StudyAnalyser[Name]>> {
  const options = shown.peek()?.chosen ?? analysisOptions.peek();
  return front.ask(currentStudy(), query, ...([options, ...rest] as unknown as Parameters<StudyAnalyser[Name]>));
}

/** Refused options do not stand in the way of saving the scores, which are the work that could be lost. */
export function perCaseCsv(): Promise<string> {
  const { hd95, empty_masks } = analysisOptions.peek();
  return front.ask(currentStudy(), "perCaseCsv", { hd95, empty_masks });
}

export async function sharedNames(kept_names: KeptName[]): Promise<SharedNames> {
  return front.ask(currentStudy(), "sharedNames", { ...(await settledOptions()), kept_names });
}

/** Also resolves if the resampling fails, or the options change first. */
function resampled(options: AnalysisOptions): Promise<void> {
  return new Promise((resolve) => {
    const stop = effect(() => {
      const isGone = shown.value?.chosen !== options || problem.value !== undefined;
      if (!isGone && shown.value?.summary.pending.length !== 0) return;
      queueMicrotask(() => stop());
      resolve();
    });
  });
}

/** With `keptNames` it is shareable. Such tables have other groups, so they cannot use the intervals on show. */
export async function exported(format: ExportFormat, keptNames?: KeptName[]): Promise<string> {
  const [options, current] = [await settledOptions(), currentStudy()];
  if (!keptNames) {
    // If the options move on meanwhile, the front worker does for itself what this file still needs.
    await resampled(options);
    if (study.peek() !== current) throw new Cancelled();
    return front.ask(current, "export", options, format, false);
  }
  // Resampling everything again must not hold up the tables.
  const worker = new StudyWorker();
  return worker
    .ask(current, "export", { ...options, kept_names: keptNames }, format, true)
    .finally(() => worker.stop());
}

async function refresh(current: Study): Promise<void> {
  for (;;) {
    await estimated;
    const before = shown.peek();
    if (!before || study.peek() !== current) return;
    const summary = await front.ask(current, "summary", before.chosen);
    if (shown.peek()?.chosen === before.chosen) return void (shown.value = { ...before, summary });
  }
}

/** The attribute whose detail is on show goes first. */
function resample(current: Study): void {
  const now = shown.peek();
  if (!now || study.peek() !== current) return;
  const part = now.summary.parts.indexOf(focus.peek().attribute ?? "");
  const tasks = now.summary.pending.toSorted((a, b) => Number(isOfPart(b, part)) - Number(isOfPart(a, part)));
  const record = async (finished: FinishedTask): Promise<void> => {
    await front.ask(current, "record", finished);
    await refresh(current);
  };
  for (const done of resamplers.start(current, now.chosen, tasks, record))
    done.then(() => resample(current), reportProblem);
}

export const isOfPart = ({ task }: KeyedTask, part: number): boolean => "part" in task && task.part === part;

async function estimate(job: Job, current: Study, chosen: AnalysisOptions): Promise<void> {
  const asked = [front.ask(current, "summary", chosen), front.ask(current, "columns", chosen)] as const;
  const [summary, columns] = await job.wait(Promise.all(asked));
  shown.value = { chosen, summary, columns };
  // Lets the estimates be drawn before other workers are sent the study.
  setTimeout(() => resample(current), 20);
}

effect(() => {
  const current = study.value;
  estimating.cancel();
  resamplers.stop();
  if (!current) front.stop();
  shown.value = problem.value = undefined;
  focus.value = { filter: "" };
  setUnsaved("scores", current !== undefined && !current.synthetic);
  if (!current) front.warmUp().catch(reportProblem);
});

effect(() => {
  const [current, chosen] = [study.value, analysisOptions.value];
  if (current) estimated = untracked(() => estimating.start(undefined, (job) => estimate(job, current, chosen)));
});
