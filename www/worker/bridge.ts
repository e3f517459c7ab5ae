// The page's side of the bridge.
import { ProblemError } from "../components/problem";
import { coreModule } from "./core-module";
import InlineWorker from "./entry?worker&inline";
import type { Reply, Request } from "./protocol";
import type * as tasks from "./tasks";

type Tasks = typeof tasks;
export type TaskName = keyof Tasks;
export type TaskArguments<Name extends TaskName> = Parameters<Tasks[Name]>;
export type TaskResult<Name extends TaskName> = Promise<Awaited<ReturnType<Tasks[Name]>>>;

/** The call's worker was stopped on purpose. */
export class Cancelled extends Error {}

/** The call's worker trapped or ran out of memory. */
export class WorkerCrashed extends Error {}

const buffersToMove = new WeakMap<object, ArrayBuffer>();

/** Marks an argument of a call, so that its buffer is moved to the worker and not copied. */
export function moved<Argument extends object>(argument: Argument, buffer: ArrayBuffer): Argument {
  buffersToMove.set(argument, buffer);
  return argument;
}

/** A worker with its own instance of the core. It starts on the first call, and again, empty, after a stop. */
export class CoreWorker {
  #worker: Promise<Worker> | undefined;
  #pending = new Map<number, { resolve: (value: unknown) => void; reject: (error: Error) => void }>();
  #nextId = 0;

  call<Name extends TaskName>(task: Name, ...args: TaskArguments<Name>): TaskResult<Name> {
    const id = this.#nextId++;
    const buffers = args.flatMap((argument) => buffersToMove.get(argument as object) ?? []);
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve: resolve as (value: unknown) => void, reject });
      (this.#worker ??= this.#start())
        .then((worker) => worker.postMessage({ id, task, args } satisfies Request, buffers))
        .catch(reject);
    });
  }

  /** A call that `signal` cuts short by ending the worker, since a worker that computes hears no message. */
  callUntil<Name extends TaskName>(signal: AbortSignal, task: Name, ...args: TaskArguments<Name>): TaskResult<Name> {
    if (signal.aborted) return Promise.reject(new Cancelled());
    const stop = (): void => this.stop();
    signal.addEventListener("abort", stop);
    return this.call(task, ...args).finally(() => signal.removeEventListener("abort", stop));
  }

  /** Ends the worker at once, which frees its memory and rejects its calls. */
  stop(reason: Error = new Cancelled("Cancelled")): void {
    void this.#worker?.then((worker) => worker.terminate());
    this.#worker = undefined;
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }

  async #start(): Promise<Worker> {
    const worker = new InlineWorker();
    worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#settle(data);
    worker.onerror = (event) => this.stop(new WorkerCrashed(event.message || "the worker stopped"));
    worker.postMessage({ core: await coreModule() } satisfies Request);
    return worker;
  }

  #settle(reply: Reply): void {
    const call = this.#pending.get(reply.id);
    if (!call) return;
    if ("value" in reply) call.resolve(reply.value);
    else if (reply.crashed) this.stop(new WorkerCrashed(reply.error));
    else call.reject(reply.problem ? new ProblemError(reply.problem) : new Error(reply.error));
    this.#pending.delete(reply.id);
  }
}
