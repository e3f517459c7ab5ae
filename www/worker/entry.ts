// The worker's side of the bridge.
import init, { onPanic, type Problem } from "segfair/internal";
import type { Reply, Request } from "./protocol";
import * as tasks from "./tasks";

let ready: Promise<void> | undefined;
let panicMessage: string | undefined;

async function start(core: WebAssembly.Module): Promise<void> {
  await init({ module_or_path: core });
  onPanic((message) => (panicMessage = message));
}

async function perform(id: number, task: string, args: unknown[]): Promise<void> {
  try {
    await ready;
    const run = tasks[task as keyof typeof tasks] as (...args: unknown[]) => unknown;
    postMessage({ id, value: await run(...args) } satisfies Reply);
  } catch (thrown) {
    // After a trap the module's memory is in an unknown state. A trap without a panic is a failed allocation.
    const crashed = thrown instanceof WebAssembly.RuntimeError || thrown instanceof RangeError;
    const message = thrown instanceof Error ? thrown.message : String(thrown);
    const error = crashed ? (panicMessage ?? `the worker ran out of memory (${message})`) : message;
    const { problem } = Object(thrown) as { problem?: Problem };
    postMessage({ id, error, crashed, problem } satisfies Reply);
  }
}

onmessage = ({ data }: MessageEvent<Request>) => {
  if ("core" in data) ready = start(data.core);
  else void perform(data.id, data.task, data.args);
};
