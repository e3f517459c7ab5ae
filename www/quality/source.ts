// One side's files, and the features that have been worked out from them so far.
import type { Entry, SetPlan, SetSide } from "segfair/internal";
import { countOf } from "../components/count";
import { type Dropped, filesByHandle, givenFiles } from "../components/dropped";
import type { CoreWorker } from "../worker/bridge";
import { readAhead } from "../worker/contents";
import type { Job } from "../worker/job";
import type { WorkerPool } from "../worker/pool";
import type { Batch, Features, Preview } from "../worker/tasks/quality";

const imagesPerBatch = 16;
// For a decoded photograph, or a network's activations.
const workingBytes = 300 * 2 ** 20;

export interface Workers {
  pool: WorkerPool;
  /** The one that holds the sets. */
  setsWorker: CoreWorker;
}

interface Reading {
  plan: SetPlan;
  parts: SetPlan[];
  /** One for each part that has been read. */
  batches: (Batch | undefined)[];
}

function entriesOf({ entries, masks }: SetPlan): Entry[] {
  return masks?.cases.flatMap(({ files }) => files.map(({ entry }) => entry)) ?? entries;
}

export class SetSource {
  readonly side: SetSide;
  readonly dropped: Dropped[];
  /** Kept here, so that cancelling loses no finished image and new settings need no second run of a network. */
  #readings = new WeakMap<Features, Reading>();
  #plan: SetPlan | undefined;

  constructor(side: SetSide, dropped: Dropped[]) {
    this.side = side;
    this.dropped = dropped;
  }

  /** The folder or file that was dropped. */
  get name(): string {
    const tops = new Set(this.dropped.map(({ path }) => path.split("/")[0]));
    return tops.size === 1 ? [...tops].join() : countOf(this.dropped.length, "file");
  }

  async plan(job: Job, worker: CoreWorker, features: Features): Promise<Reading> {
    const known = this.#readings.get(features);
    if (known) return known;
    const given = givenFiles(this.dropped);
    const masks = features.kind === "outlines" ? (features.choices[this.side] ?? { side: this.side }) : undefined;
    const opened = given.filter(({ path }) => masks ?? /\.zip$/i.test(path)).map(({ handle }) => handle);
    const partSize = features.kind === "network" ? 1 : imagesPerBatch;
    const [plan, parts] = await job.call(
      worker,
      "planSet",
      this.name,
      given,
      filesByHandle(this.dropped, opened),
      masks,
      partSize,
    );
    const reading = { plan, parts, batches: [] };
    this.#readings.set(features, reading);
    return reading;
  }

  /** Brings the set into the worker that compares. */
  async load(job: Job, { pool, setsWorker }: Workers, features: Features): Promise<void> {
    const label = `Reading the ${this.side} set`;
    job.report(label);
    const { plan, parts, batches } = await this.plan(job, setsWorker, features);
    this.#plan = plan;
    if (parts.length === 0) {
      const contents = await job.wait(readAhead(this.#files(plan.entries)));
      return job.call(setsWorker, "holdWholeSet", this.side, plan, contents, features);
    }
    const missing = [...parts.entries()].filter(([index]) => !batches[index]);
    const total = entriesOf(plan).length;
    let done = total - missing.flatMap(([, part]) => entriesOf(part)).length;
    await pool.map(
      missing,
      async (worker, [index, part]) => {
        const contents = await job.wait(readAhead(this.#files(entriesOf(part))));
        batches[index] = await job.call(worker, "extractBatch", part, contents, features);
        job.report(label, (done += entriesOf(part).length), total);
      },
      { bytesPerWorker: workingBytes + (features.kind === "network" ? 3 * features.file.size : 0), itemsInFlight: 2 },
    );
    // One at a time, since each message is a copy.
    for (const batch of batches) if (batch) await job.call(setsWorker, "holdBatch", this.side, batch);
  }

  preview(setsWorker: CoreWorker, index: number, name: string): Promise<Preview> {
    const plan = this.#plan;
    const entry = plan?.layout === "pictures" ? plan.entries.find(({ path }) => path === name) : undefined;
    return setsWorker.call("samplePreview", this.side, index, entry, this.#files(entry ? [entry] : []));
  }

  #files(entries: Entry[]): Map<number, File> {
    const handles = entries.map(({ handle }) => handle);
    return filesByHandle(this.dropped, handles);
  }
}
