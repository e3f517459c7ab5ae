// The worker that holds the dropped files' plan and scores.
import type { Choices, Plan, Settings } from "segfair";
import type { Dropped } from "../components/dropped";
import { CoreWorker } from "../worker/bridge";
import type { CohortCall, FileRange } from "./tasks";

const maxFatalFiles = 20;

export const cohortWorker = new CoreWorker();

export const callCohort = ((method, ...args) => cohortWorker.call("callCohort", method, args)) as CohortCall;

let fatal: FileRange[] = [];

function open(dropped: Dropped[]): Promise<Settings | undefined> {
  return cohortWorker.call("openCohort", dropped, fatal);
}

/** Gives the settings file that is among them. */
export function openFiles(dropped: Dropped[]): Promise<Settings | undefined> {
  fatal = [];
  return open(dropped);
}

export async function makePlan(dropped: Dropped[], choices: Choices): Promise<Plan> {
  for (;;) {
    const answer = await cohortWorker.call("planCohort", choices);
    if (!("fatal" in answer)) return answer;
    cohortWorker.stop();
    if (fatal.push(answer.fatal) > maxFatalFiles) {
      throw new Error(
        `${dropped[answer.fatal.handle]?.path}: this and other masks need more memory than the browser gives. Use the command line.`,
      );
    }
    await open(dropped);
  }
}
