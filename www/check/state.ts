// The tables under review, the user's corrections to them, and the latest report.
import { batch, signal } from "@preact/signals";
import type { CheckReport, CohortMeans, GroupSizes, PrintedTable, Remark, Study } from "segfair/internal";
import { setUnsaved } from "../components/unsaved";
import { messageOf } from "../components/Notice";
import { CoreWorker } from "../worker/bridge";
import { JobRunner } from "../worker/job";

export const pastedText = signal("");
/** Where the tables came from, when it is not the text in the box. */
export const origin = signal<"example" | "clipboard" | { files: string[] }>();
export const tables = signal<PrintedTable[]>([]);
export const report = signal<CheckReport>();
export const error = signal<string>();
/** The remark whose cells are picked out in its table. */
export const selected = signal<Remark>();
/** The tables whose editor is open. */
export const correcting = signal<number[]>([]);

export interface SizeDraft {
  table: number;
  block: string;
  groups: string[];
  /** As typed: one for each group, then the ungrouped cases. */
  counts: string[];
}
export const sizeDrafts = signal<Record<string, SizeDraft>>({});

export interface ScoredCohort {
  study: Pick<Study, "methods" | "case_ids" | "synthetic">;
  means: () => Promise<CohortMeans>;
}
export const cohort = signal<ScoredCohort>();
export const comparesCohort = signal(false);
/** For each scored method, the name of its rows in the tables, where the user chose one. */
export const methodRows = signal<Record<number, string>>({});

const worker = new CoreWorker();
const jobs = new JobRunner();
let cohortMeans: Promise<CohortMeans> | undefined;

export const isCount = (text: string | undefined): boolean => /^\d{1,9}$/.test(text ?? "");

function completeSizes(): GroupSizes[] {
  return Object.values(sizeDrafts.value).flatMap(({ table, block, groups, counts }) => {
    const ungrouped = counts[groups.length] || "0";
    if (!groups.every((_, index) => isCount(counts[index])) || !isCount(ungrouped)) return [];
    const sizes = groups.map((group, index) => ({ group, count: Number(counts[index]) }));
    return [{ table, block, groups: sizes, ungrouped: Number(ungrouped) }];
  });
}

async function renamedCohort(): Promise<CohortMeans | undefined> {
  const scored = cohort.peek();
  if (!scored || !comparesCohort.peek()) return undefined;
  const means = await (cohortMeans ??= scored.means());
  return { ...means, methods: means.methods.map((name, index) => methodRows.peek()[index] ?? name) };
}

/** Checks the tables that `getTables` gives. A check is over sooner than a worker starts, so none is cut short. */
function check(getTables: () => Promise<PrintedTable[]>): void {
  void jobs.start(undefined, async (job) => {
    let [found, result, problem]: [PrintedTable[], CheckReport?, string?] = [[]];
    try {
      found = await job.wait(getTables());
      if (found.length > 0) {
        result = await worker.call("checkPrintedTables", found, completeSizes(), await job.wait(renamedCohort()));
      }
    } catch (thrown) {
      problem = messageOf(thrown);
    }
    job.signal.throwIfAborted();
    batch(() => {
      // The user's corrections stay on show when only the comparison with a cohort failed.
      if (result || found !== tables.value) report.value = result;
      tables.value = found;
      error.value = problem && problem.charAt(0).toUpperCase() + problem.slice(1) + ".";
      selected.value = undefined;
    });
  });
}

function start(text: string, from: typeof origin.value, getTables: () => Promise<PrintedTable[]>): void {
  batch(() => {
    pastedText.value = text;
    origin.value = from;
    sizeDrafts.value = {};
    correcting.value = [];
  });
  setUnsaved("check", false);
  check(getTables);
}

const read = (text: string) => async (): Promise<PrintedTable[]> =>
  text.trim() === "" ? [] : worker.call("readPrinted", new Blob([text]));

export function setText(text: string): void {
  start(text, undefined, read(text));
}

/** The clipboard's HTML keeps the bold and the spans that its plain text loses. */
export function setClipboard(text: string, html: string): void {
  start(text, "clipboard", read(html));
}

export function setFiles(files: File[]): void {
  const readFile = (file: File): Promise<PrintedTable[]> =>
    worker.call("readPrinted", file).catch((thrown) => {
      throw new Error(`The file ${file.name}: ${messageOf(thrown)}`);
    });
  start("", { files: files.map(({ name }) => name) }, async () => (await Promise.all(files.map(readFile))).flat());
}

export async function loadExample(): Promise<void> {
  const text = await worker.call("examplePrintedTables");
  start(text, "example", read(text));
}

export function warmUp(): void {
  void worker.call("warmUpCheck");
}

function checkAgain(): void {
  const current = tables.peek();
  check(() => Promise.resolve(current));
}

export function correct(index: number, change: (table: PrintedTable) => void): void {
  tables.value = tables.value.map((table, at) => {
    if (at !== index) return table;
    const copy = structuredClone(table);
    change(copy);
    return copy;
  });
  setUnsaved("check", true);
  checkAgain();
}

export function setSizeDraft(key: string, draft: SizeDraft): void {
  sizeDrafts.value = { ...sizeDrafts.value, [key]: draft };
  checkAgain();
}

export function compareCohort(isOn: boolean, rows = methodRows.value): void {
  comparesCohort.value = isOn;
  methodRows.value = rows;
  checkAgain();
}

/** Takes the cohort that was scored in this page, each time that it or its groups change. */
export function offerCohort(scored: ScoredCohort | undefined): void {
  if (scored?.study !== cohort.peek()?.study) methodRows.value = {};
  [cohort.value, cohortMeans] = [scored, undefined];
  if (comparesCohort.peek()) checkAgain();
}
