// Times the JS package in a fresh Node process, so that it starts cold and its memory is its own.
import type * as fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type * as core from "segfair";
import { output } from "../scripts/shell.ts";
import { wasmFolder } from "../scripts/wasm.ts";
import type { Timing } from "./harness.ts";

/** Gives the work to time. It is sent as text, so it can use nothing but its arguments. */
type Prepare<Input, Result> = (segfair: typeof core, files: typeof fs, input: Input) => () => Result;

export function timePackage<Input, Result>(input: Input, prepare: Prepare<Input, Result>): Timing & { result: Result } {
  const script = `
    import * as fs from "node:fs";
    import * as core from ${JSON.stringify(pathToFileURL(path.join(wasmFolder, "node.js")).href)};
    // tsx wraps named functions in a call of this.
    const __name = (value) => value;
    const work = (${String(prepare)})(core, fs, ${JSON.stringify(input)});
    const startMs = performance.now();
    const result = work();
    const ms = performance.now() - startMs;
    // On Linux, maxRSS would include the process that started this one.
    const status = process.platform === "linux" ? fs.readFileSync("/proc/self/status", "utf8") : "";
    const peakKb = status.split("VmHWM:")[1] ?? process.resourceUsage().maxRSS;
    console.log(JSON.stringify({ ms, peakMb: parseInt(peakKb) / 1024, result }));`;
  return JSON.parse(output(process.execPath, ["--input-type=module", "-e", script])) as Timing & { result: Result };
}
