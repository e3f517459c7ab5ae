import { CoreWorker } from "./bridge";

const maxWorkers = 12;
// Browsers that report memory round it down and cap it. The others are taken to have this much.
const assumedMemoryBytes = 4 * 2 ** 30;

/** One worker per core, or `?workers=N`, as far as half of the computer's memory allows. */
export function workerCount(bytesPerWorker = 0): number {
  const asked = Number(new URLSearchParams(location.search).get("workers"));
  const { deviceMemory } = navigator as { deviceMemory?: number };
  const fitting = Math.floor((deviceMemory ? deviceMemory * 2 ** 30 : assumedMemoryBytes) / 2 / bytesPerWorker);
  return Math.max(1, Math.min(Math.floor(asked) || Math.min(navigator.hardwareConcurrency, maxWorkers), fitting));
}

export interface PoolOptions {
  /** Peak memory of one item, which limits how many run at once. */
  bytesPerWorker?: number;
  /** With 2, a worker's next item is on its way while it computes. */
  itemsInFlight?: number;
}

export class WorkerPool {
  #workers: CoreWorker[] = [];

  /** The first `count` workers, for a caller that gives each some state. */
  take(count: number): CoreWorker[] {
    while (this.#workers.length < count) this.#workers.push(new CoreWorker());
    return this.#workers.slice(0, count);
  }

  /** Hands each item to the next free worker, and gives the results in the items' order. */
  async map<Item, Result>(
    items: readonly Item[],
    work: (worker: CoreWorker, item: Item, index: number) => Promise<Result>,
    { bytesPerWorker, itemsInFlight = 1 }: PoolOptions = {},
  ): Promise<Result[]> {
    const results = new Array<Result>(items.length);
    const queue = items.entries();
    let failed = false;
    const drain = async (worker: CoreWorker): Promise<void> => {
      for (const [index, item] of queue) {
        if (failed) return;
        results[index] = await work(worker, item, index);
      }
    };
    const workers = this.take(Math.min(items.length, workerCount(bytesPerWorker)));
    try {
      await Promise.all(Array.from({ length: itemsInFlight }, () => workers.map(drain)).flat());
    } catch (error) {
      failed = true;
      throw error;
    }
    return results;
  }

  /** Ends every worker: their calls reject with `Cancelled`, and their memory is freed. */
  stop(): void {
    for (const worker of this.#workers) worker.stop();
  }
}
