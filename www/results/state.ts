// The study on show, and its analysis. Tables come from one worker at once; intervals follow from others.
import { batch, computed, effect, signal } from "@preact/signals";
import type {
  AnalysisOptions,
  AnalysisPart,
  Estimates,
  ExportFormat,
  PackedStudy,
  Study,
  StudyAnalyser,
} from "segfair";
import { setUnsaved } from "../components/unsaved";
import { messageOf } from "../components/Notice";
import { Cancelled } from "../worker/bridge";
import { workerCount } from "../worker/pool";
import { StudyWorker } from "./study-worker";
import type { Question } from "./tasks";

export type { CaseSelection } from "segfair";

const packed = signal<PackedStudy>();
export const study = computed<Omit<Study, "scores"> | undefined>(() => packed.value?.outline);
export const scoreCount = computed(() => packed.value?.statuses.length ?? 0);
/** What the user chose. The core fills in the rest. */
export const analysisOptions = signal<AnalysisOptions>({});

export interface Shown {
  estimates: Estimates;
  /** One for each of the estimates' sections, once its intervals are there. */
  parts: (AnalysisPart | undefined)[];
  /** While a part is awaited, the one before it, if only the correction of its p-values can have changed. */
  standIns: (AnalysisPart | undefined)[];
}

/** Stays as it is when new options are refused, so that they can be corrected. */
export const shown = signal<Shown>();
export const problem = signal<string>();

const bytesPerScore = 800;
/** Up to this size, finishing an outdated part is quicker than sending the study to a new worker. */
const maxScoresToWaitFor = 150_000;

const front = new StudyWorker();
const resamplers: StudyWorker[] = [];
let latestAsked = 0;
let latestRun = 0;

export function showStudy(next: PackedStudy | undefined, options: AnalysisOptions = {}): void {
  batch(() => {
    packed.value = next;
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

type AfterOptions<Name extends Question> =
  Parameters<StudyAnalyser[Name]> extends [unknown, ...infer Rest] ? Rest : never;

/** Asks about the analysis on show. */
export async function ask<Name extends Question>(
  question: Name,
  ...rest: AfterOptions<Name>
): Promise<ReturnType<StudyAnalyser[Name]>> {
  const current = packed.peek();
  if (!current) throw new Cancelled("Cancelled");
  const options = shown.peek()?.estimates.overview.options ?? analysisOptions.peek();
  // An export resamples everything again, which must not hold up the tables.
  const worker = question === "export" ? new StudyWorker() : front;
  try {
    return await worker.ask(current, question, ...([options, ...rest] as unknown as Parameters<StudyAnalyser[Name]>));
  } finally {
    if (worker !== front) worker.stop();
  }
}

/** From the intervals on show where it can. Shareable tables have other groups, so they are resampled anew. */
export function exported(format: ExportFormat, shareable: boolean): Promise<string> {
  const parts = shown.peek()?.parts;
  if (shareable || !parts?.every((part) => part !== undefined)) return ask("export", format, shareable);
  const breakdowns = parts.map(({ breakdown }) => breakdown);
  return ask("exportParts", format, breakdowns);
}

async function resample(current: PackedStudy, estimates: Estimates, run: number): Promise<void> {
  const count = Math.min(estimates.sections.length, workerCount(current.statuses.length * bytesPerScore));
  while (resamplers.length < count) resamplers.push(new StudyWorker());
  // All cases, part 0, is shown last.
  const queue = [...estimates.sections.keys()].map((place) => (place + 1) % estimates.sections.length).values();
  const drain = async (worker: StudyWorker): Promise<void> => {
    for (const index of queue) {
      const part = await worker.ask(current, "part", estimates.overview.options, index);
      const before = shown.peek();
      if (run !== latestRun || !before) return;
      shown.value = { ...before, parts: before.parts.map((old, place) => (place === index ? part : old)) };
    }
  };
  await Promise.all(resamplers.slice(0, count).map(drain));
}

function standIns({ overview, sections }: Estimates): (AnalysisPart | undefined)[] {
  const before = shown.peek();
  const key = (options: AnalysisOptions, section: unknown): string =>
    JSON.stringify([{ ...options, attributes: undefined, bins: undefined }, section]);
  return sections.map((section, index) =>
    before &&
    key(overview.options, section) === key(before.estimates.overview.options, before.estimates.sections[index])
      ? (before.parts[index] ?? before.standIns[index])
      : undefined,
  );
}

async function refresh(current: PackedStudy, options: AnalysisOptions): Promise<void> {
  const asked = ++latestAsked;
  const estimates = await front.ask(current, "estimates", options);
  if (asked !== latestAsked || current !== packed.peek()) return;
  const isBusy = shown.peek()?.parts.includes(undefined);
  if (isBusy && current.statuses.length > maxScoresToWaitFor) for (const worker of resamplers) worker.stop();
  const run = ++latestRun;
  batch(() => {
    problem.value = undefined;
    shown.value = { estimates, parts: estimates.sections.map(() => undefined), standIns: standIns(estimates) };
  });
  // Lets the tables be drawn before other workers are sent the study.
  await new Promise((resolve) => setTimeout(resolve, 20));
  if (run === latestRun) await resample(current, estimates, run);
}

effect(() => {
  const current = packed.value;
  latestRun++;
  for (const worker of resamplers) worker.stop();
  if (!current) front.stop();
  shown.value = undefined;
  problem.value = undefined;
  setUnsaved("scores", current !== undefined && !current.outline.synthetic);
  if (!current) front.warmUp().catch(reportProblem);
});

effect(() => {
  if (packed.value) refresh(packed.value, analysisOptions.value).catch(reportProblem);
});
