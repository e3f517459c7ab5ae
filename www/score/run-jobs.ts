// Spreads the planned jobs over the workers.
import type { JobBatch, Plan } from "segfair";
import type { Listed } from "../components/folders";
import { type CoreWorker, WorkerCrashed } from "../worker/bridge";
import { type Contents, openByHandle, readAhead } from "../worker/contents";
import { workerCount, WorkerPool } from "../worker/pool";
import { callCohort } from "./cohort-worker";

/** A batch is large enough that messages cost little, and small enough that progress moves and workers end together. */
const batchBytes = 128e6;
const maxBatchJobs = 24;
const minBatchesPerWorker = 8;

export const scoringPool = new WorkerPool();

export async function runJobs(
  listed: Listed[],
  plan: Plan,
  onProgress: (done: number, total: number) => void,
): Promise<void> {
  const total = await callCohort("jobCount");
  const bytesPerWorker = plan.bytes_per_case;
  const fitting = Math.min(
    batchBytes / bytesPerWorker / plan.methods.length,
    total / workerCount(bytesPerWorker) / minBatchesPerWorker,
  );
  const batchJobs = Math.max(1, Math.min(Math.floor(fitting), maxBatchJobs));
  let done = 0;
  onProgress(done, total);

  let firstRead: Promise<Contents> | undefined;
  /** The first batch is read alone, so that scoring starts soon. */
  async function read({ handles, ranges }: JobBatch): Promise<Contents> {
    const readOwn = async (): Promise<Contents> => readAhead(await openByHandle(listed, handles), ranges);
    return firstRead ? firstRead.then(readOwn) : (firstRead = readOwn());
  }

  /** Gives the cause if the worker crashed. It starts afresh on its next call. */
  async function score(worker: CoreWorker, batch: JobBatch): Promise<string | undefined> {
    const contents = await worker.unlessCancelled(read(batch));
    try {
      const outcomes = await worker.call("scoreBatch", batch.payload, contents);
      await callCohort("record", batch.first_job, outcomes);
      onProgress((done += batch.job_count), total);
    } catch (thrown) {
      if (thrown instanceof WorkerCrashed) return thrown.message;
      throw thrown;
    }
  }

  const suspects: number[] = [];
  const firstJobs = Array.from({ length: Math.ceil(total / batchJobs) }, (_, index) => index * batchJobs);
  await scoringPool.map(
    firstJobs,
    async (worker, first) => {
      const batch = await worker.unlessCancelled(callCohort("batch", first, batchJobs));
      if (await score(worker, batch))
        suspects.push(...Array.from({ length: batch.job_count }, (_, job) => first + job));
    },
    { bytesPerWorker, itemsInFlight: 3 },
  );

  // One job at a time in one worker, so that only the case at fault is blamed.
  await scoringPool.map(
    suspects,
    async (worker, job) => {
      const cause = await score(worker, await callCohort("batch", job, 1));
      const truthCause = cause && (await score(worker, await callCohort("batchWithoutPredictions", job, cause)));
      if (truthCause) await callCohort("recordFailure", job, truthCause);
    },
    { bytesPerWorker: Infinity },
  );
}
