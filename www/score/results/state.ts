// The study on show, and its analysis. Tables come from one worker at once; intervals follow from others.
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type {
  AnalysisOptions,
  AnalysisPart,
  Estimates,
  ExportFormat,
  KeptName,
  SharedNames,
  Study,
  StudyAnalyser,
} from "segfair/internal";
import { messageOf } from "../../components/Notice";
import { setUnsaved } from "../../components/unsaved";
import { Cancelled } from "../../worker/bridge";
import { type Job, JobRunner } from "../../worker/job";
import { workerCount } from "../../worker/pool";
import type { StudyQuery } from "../../worker/tasks/study";
import { StudyWorker } from "./study-worker";

export const study = signal<Study>();
export const scoreCount = computed(() => study.value?.scores.status.length ?? 0);
/** What the user chose. The core fills in the rest. */
export const analysisOptions = signal<AnalysisOptions>({});

export interface Shown {
  /** Without what the core filled in, which would pass for the user's own answers. */
  chosen: AnalysisOptions;
  estimates: Estimates;
  /** One for each of the estimates' sections, once its intervals are there. */
  parts: (AnalysisPart | undefined)[];
  /** While a part is awaited, the one before it, if only the correction of its p-values can have changed. */
  earlierParts: (AnalysisPart | undefined)[];
}

const [estimating, resampling] = [new JobRunner(), new JobRunner()];

/** Stays as it is when new options are refused, so that they can be corrected. */
export const shown = signal<Shown>();
export const problem = estimating.error;

const bytesPerScore = 400;
/** Up to this size, finishing an outdated part is quicker than sending the study to a new worker. */
const maxScoresToWaitFor = 150_000;

const front = new StudyWorker();
const resamplers: StudyWorker[] = [];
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
  const options = shown.peek()?.estimates.overview.options ?? analysisOptions.peek();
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

/** With `keptNames` it is shareable. Such tables have other groups, so they cannot use the intervals on show. */
export async function exported(format: ExportFormat, keptNames?: KeptName[]): Promise<string> {
  const options = await settledOptions();
  const parts = shown.peek()?.parts;
  if (!keptNames && parts?.every((part) => part !== undefined)) {
    return ask(
      "exportParts",
      format,
      parts.map(({ breakdown }) => breakdown),
    );
  }
  // Resampling everything again must not hold up the tables.
  const worker = new StudyWorker();
  const chosen = keptNames ? { ...options, kept_names: keptNames } : options;
  return worker.ask(currentStudy(), "export", chosen, format, keptNames !== undefined).finally(() => worker.stop());
}

async function resample(job: Job, current: Study, estimates: Estimates): Promise<void> {
  // Lets the tables be drawn before other workers are sent the study.
  await job.wait(new Promise((resolve) => setTimeout(resolve, 20)));
  const count = Math.min(estimates.sections.length, workerCount(scoreCount.peek() * bytesPerScore));
  while (resamplers.length < count) resamplers.push(new StudyWorker());
  // All cases, part 0, is shown last.
  const queue = [...estimates.sections.keys()].map((place) => (place + 1) % estimates.sections.length).values();
  const drain = async (worker: StudyWorker): Promise<void> => {
    for (const index of queue) {
      const part = await job.wait(worker.ask(current, "part", estimates.overview.options, index));
      const before = shown.peek();
      shown.value = before && { ...before, parts: before.parts.with(index, part) };
    }
  };
  await Promise.all(resamplers.slice(0, count).map(drain));
}

function earlierParts({ overview, sections }: Estimates): (AnalysisPart | undefined)[] {
  const before = shown.peek();
  const key = (options: AnalysisOptions, section: unknown): string =>
    JSON.stringify([{ ...options, attributes: undefined, bins: undefined }, section]);
  return sections.map((section, index) =>
    before &&
    key(overview.options, section) === key(before.estimates.overview.options, before.estimates.sections[index])
      ? (before.parts[index] ?? before.earlierParts[index])
      : undefined,
  );
}

async function estimate(job: Job, current: Study, chosen: AnalysisOptions): Promise<void> {
  const estimates = await job.wait(front.ask(current, "estimates", chosen));
  const isBusy = shown.peek()?.parts.includes(undefined);
  if (isBusy && scoreCount.peek() > maxScoresToWaitFor) for (const worker of resamplers) worker.stop();
  const parts = estimates.sections.map(() => undefined);
  shown.value = { chosen, estimates, parts, earlierParts: earlierParts(estimates) };
  void resampling.start(undefined, (own) => resample(own, current, estimates).catch(reportProblem));
}

effect(() => {
  const current = study.value;
  for (const runner of [estimating, resampling]) runner.cancel();
  for (const worker of resamplers) worker.stop();
  if (!current) front.stop();
  shown.value = problem.value = undefined;
  setUnsaved("scores", current !== undefined && !current.synthetic);
  if (!current) front.warmUp().catch(reportProblem);
});

effect(() => {
  const [current, chosen] = [study.value, analysisOptions.value];
  if (current) estimated = untracked(() => estimating.start(undefined, (job) => estimate(job, current, chosen)));
});
