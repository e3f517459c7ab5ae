// What the user asked a view for: one job at a time, with its progress, its error and its cancellation.
import { batch, signal } from "@preact/signals";
import { messageOf } from "../components/Notice";
import type { ProgressState } from "../components/Progress";
import { Cancelled, type CoreWorker, type TaskArguments, type TaskName, type TaskResult } from "./bridge";

export interface Job {
  /** Aborted once the job is cancelled, is replaced or has failed. */
  signal: AbortSignal;
  /** Aborting ends the worker if it is still on this call. */
  call<Name extends TaskName>(worker: CoreWorker, task: Name, ...args: TaskArguments<Name>): TaskResult<Name>;
  /** Waits for what must not be cut short, such as a worker whose memory is still needed, and throws if aborted by then. */
  wait<Value>(promise: Promise<Value>): Promise<Value>;
  /** Shows progress. A new label starts the clock again. */
  report(label: string, done?: number, total?: number): void;
}

export class JobRunner {
  readonly progress = signal<ProgressState>();
  readonly error = signal<string>();
  #running: AbortController | undefined;

  /** Runs `work` in place of the running job. It never rejects: a failure goes to `error`. */
  async start(label: string | undefined, work: (job: Job) => Promise<void>): Promise<void> {
    const controller = new AbortController();
    const job = this.#jobOf(controller.signal);
    batch(() => {
      this.cancel();
      this.#running = controller;
      this.error.value = undefined;
      if (label) job.report(label);
    });
    try {
      await work(job);
    } catch (thrown) {
      if (!job.signal.aborted && !(thrown instanceof Cancelled)) this.error.value = messageOf(thrown);
      controller.abort(new Cancelled());
    }
    if (this.#running === controller) this.#running = this.progress.value = undefined;
  }

  readonly cancel = (): void => {
    this.#running?.abort(new Cancelled());
    this.#running = this.progress.value = undefined;
  };

  #jobOf(signal: AbortSignal): Job {
    const wait: Job["wait"] = (promise) => promise.finally(() => signal.throwIfAborted());
    return {
      signal,
      wait,
      call: (worker, task, ...args) => wait(worker.callUntil(signal, task, ...args)),
      report: (label, done = 0, total = 0) => {
        const shown = this.progress.peek();
        const startedMs = shown?.label === label ? shown.startedMs : performance.now();
        if (!signal.aborted) this.progress.value = { label, done, total, startedMs };
      },
    };
  }
}
