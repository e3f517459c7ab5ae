// Does the steps of a run as the core hands them out, and spreads the batches over the workers.
import type { JobBatch, Plan } from "segfair/internal";
import type { Listed } from "../components/folders";
import { type CoreWorker, WorkerCrashed } from "../worker/bridge";
import { type Contents, openByHandle, readAhead } from "../worker/contents";
import type { Job } from "../worker/job";
import { workerCount, WorkerPool } from "../worker/pool";
import { callCohort, reconsider } from "./cohort-worker";

/** A worker's next batches are read while it computes. */
const batchesPerWorker = 3;
/** Drawing the progress more often takes time from the workers. */
const progressIntervalMs = 300;

export const scoringPool = new WorkerPool();

/** Gives a new plan to score instead, if the run met files unlike the first few. */
export async function runJobs(job: Job, listed: Listed[], plan: Plan): Promise<Plan | undefined> {
  const total = await job.wait(callCohort("jobCount"));
  const workers = scoringPool.take(Math.min(total, workerCount(plan.bytes_per_case)));
  const freePlaces = Array.from({ length: batchesPerWorker }, () => workers).flat();
  const underWay = new Set<Promise<void>>();
  let [done, drawnMs] = [0, -Infinity];

  function advance(count: number): void {
    done += count;
    if (performance.now() - drawnMs < progressIntervalMs) return;
    drawnMs = performance.now();
    job.report("Scoring", done, total);
  }

  let firstRead: Promise<Contents> | undefined;
  /** The first batch is read alone, so that scoring starts soon. */
  async function read({ handles, ranges }: JobBatch): Promise<Contents> {
    const readOwn = async (): Promise<Contents> => readAhead(await openByHandle(listed, handles), ranges);
    return firstRead ? firstRead.then(readOwn) : (firstRead = readOwn());
  }

  /** A worker that crashes starts afresh on its next call. */
  async function score(worker: CoreWorker, firstJob: number, jobCount: number): Promise<void> {
    const batch = await job.wait(callCohort("batch", firstJob, jobCount));
    const outcomes = await job.call(worker, "scoreBatch", batch.payload, await read(batch)).catch((thrown) => {
      if (thrown instanceof WorkerCrashed) return thrown;
      throw thrown;
    });
    if (outcomes instanceof WorkerCrashed) return callCohort("recordCrash", firstJob, jobCount, outcomes.message);
    await callCohort("record", firstJob, outcomes);
    advance(jobCount);
  }

  function start(worker: CoreWorker, firstJob: number, jobCount: number): void {
    const batch = score(worker, firstJob, jobCount).then(() => {
      underWay.delete(batch);
      freePlaces.push(worker);
    });
    // A batch that failed stays in the set, so that the next wait throws its error.
    batch.catch(() => undefined);
    underWay.add(batch);
  }

  advance(0);
  for (;;) {
    const worker = freePlaces[0];
    const step = worker && (await job.wait(callCohort("nextStep", workers.length)));
    if (step?.kind === "done") return undefined;
    if (step?.kind === "reconsider") return job.wait(reconsider());
    if (worker && step?.kind === "score") start(freePlaces.shift() ?? worker, step.first_job, step.job_count);
    else if (underWay.size > 0) await job.wait(Promise.race(underWay));
  }
}
