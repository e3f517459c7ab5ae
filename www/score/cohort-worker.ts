// The worker that holds the dropped files' plan and scores. It is given a file only once it asks for it.
import type { CaseOverview, Choices, PackedStudy, Plan, PoolOptions, Settings } from "segfair";
import type { Listed } from "../components/folders";
import { Cancelled, CoreWorker } from "../worker/bridge";
import { openByHandle, readAhead } from "../worker/contents";
import type { Attempt, CohortCall, FilePlace } from "./tasks";

const maxFatalFiles = 20;

export const cohortWorker = new CoreWorker();

export const callCohort = ((method, ...args) => cohortWorker.call("callCohort", method, args)) as CohortCall;

let listing: readonly Listed[] = [];
let fatal: FilePlace[] = [];

async function handOver(handles: Iterable<number>): Promise<void> {
  const asked = listing;
  const files = await readAhead(await openByHandle(asked, handles));
  if (asked === listing) await cohortWorker.call("holdFiles", files);
}

/** `readsAll`: a step that asks for one file will ask for the rest too. */
async function withFiles<Value>(attempt: () => Promise<Attempt<Value>>, readsAll = false): Promise<Value> {
  const asked = listing;
  for (;;) {
    const answer = await attempt();
    if ("value" in answer) return answer.value;
    if (asked === listing) await handOver(readsAll ? listing.keys() : answer.lacking);
    if (asked !== listing) throw new Cancelled("Cancelled");
  }
}

async function open(): Promise<Settings | undefined> {
  const paths = listing.map(({ path }) => path);
  void cohortWorker.call("forgetFiles").catch(() => undefined);
  return withFiles(() => cohortWorker.call("openCohort", paths, fatal));
}

/** Gives the settings file that is among them. */
export function openFiles(listed: readonly Listed[]): Promise<Settings | undefined> {
  listing = [...listed];
  fatal = [];
  return open();
}

export function closeFiles(): void {
  listing = [];
  cohortWorker.stop();
}

export function poolScores(options: PoolOptions): Promise<PackedStudy | undefined> {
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

/** A new plan to score, if the run met files unlike the sample. */
export async function reconsider(): Promise<Plan | undefined> {
  if (!(await callCohort("hasSurprises"))) return undefined;
  // This step changes the cohort, so it cannot be tried again.
  await handOver(listing.keys());
  return callCohort("reconsider");
}

/** Opens the case for `caseOutlines` and `casePhoto`. */
export function caseOverview(id: string, structure: string, method: number): Promise<CaseOverview> {
  return withFiles(() => cohortWorker.call("caseOverview", id, structure, method));
}
