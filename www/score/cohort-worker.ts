// The worker that holds the dropped files' plan and scores. It is given a file only once it asks for it.
import type { CaseOverview, Choices, Plan, PooledTables, PoolOptions, Settings } from "segfair/internal";
import type { Listed } from "../components/folders";
import { Cancelled, CoreWorker } from "../worker/bridge";
import { openByHandle, readAhead } from "../worker/contents";
import type { Attempt, CohortCall, FilePlace } from "../worker/tasks/score";

const maxFatalFiles = 20;

export const cohortWorker = new CoreWorker();

export const callCohort = ((method, ...args) => cohortWorker.call("callCohort", method, args)) as CohortCall;

let listing: readonly Listed[] = [];
/** Aborted when the listing changes, since handles then mean other files. */
let listingInUse = new AbortController();
let fatal: FilePlace[] = [];

function setListing(listed: readonly Listed[]): void {
  listingInUse.abort(new Cancelled());
  [listing, listingInUse, fatal] = [listed, new AbortController(), []];
}

async function handOver(handles: Iterable<number>, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const files = await readAhead(await openByHandle(listing, handles));
  signal.throwIfAborted();
  await cohortWorker.call("holdFiles", files);
  signal.throwIfAborted();
}

/** `readsAll`: a step that asks for one file will ask for the rest too. */
async function withFiles<Value>(attempt: () => Promise<Attempt<Value>>, readsAll = false): Promise<Value> {
  const { signal } = listingInUse;
  for (;;) {
    const answer = await attempt();
    if ("value" in answer) return answer.value;
    await handOver(readsAll ? listing.keys() : answer.lacking, signal);
  }
}

async function open(): Promise<Settings | undefined> {
  const paths = listing.map(({ path }) => path);
  void cohortWorker.call("forgetFiles").catch(() => undefined);
  return withFiles(() => cohortWorker.call("openCohort", paths, fatal));
}

/** Gives the settings file that is among them. */
export function openFiles(listed: readonly Listed[]): Promise<Settings | undefined> {
  setListing(listed);
  return open();
}

/** Also frees the worker's memory. */
export function closeFiles(): void {
  setListing([]);
  cohortWorker.stop();
}

export function areFilesOpen(): boolean {
  return listing.length > 0;
}

/** Undefined unless the files are tables of scores. */
export function poolScores(options: PoolOptions): Promise<PooledTables | undefined> {
  return withFiles(() => cohortWorker.call("poolCohort", options), true);
}

export async function makePlan(choices: Choices): Promise<Plan> {
  for (;;) {
    const answer = await withFiles(() => cohortWorker.call("planCohort", choices));
    if (!("fatal" in answer)) return answer;
    cohortWorker.stop();
    if (fatal.push(answer.fatal) > maxFatalFiles) {
      throw new Error(
        `${listing[answer.fatal.handle]?.path}: this and other masks need more memory than the browser gives. Use the command line.`,
      );
    }
    await open();
  }
}

export async function reconsider(): Promise<Plan | undefined> {
  // This step changes the cohort, so it cannot be tried again.
  await handOver(listing.keys(), listingInUse.signal);
  return callCohort("reconsider");
}

/** Opens the case for `caseOutlines` and `casePhoto`. */
export function caseOverview(id: string, structure: string, method: number): Promise<CaseOverview> {
  return withFiles(() => cohortWorker.call("caseOverview", id, structure, method));
}
