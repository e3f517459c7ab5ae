// What the benchmarks share: the three interfaces, the peers, and a table of results.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { chromium, type Page } from "@playwright/test";
import { launchOptions } from "../scripts/chromium.ts";
import { executableName, output, projectRoot } from "../scripts/shell.ts";
import { cargoTargetFolder } from "../scripts/toolchain.ts";
import { hostPage } from "../tests/browser/host.ts";
import { openPage } from "../tests/browser/page.ts";

export const { values: flags, positionals: chosenBenchmarks } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: String(Date.now() % 1_000_000) },
    profile: { type: "string", default: "release" },
    "no-build": { type: "boolean", default: false },
    cohort: { type: "string" },
    repeats: { type: "string", default: "1" },
    large: { type: "boolean", default: false },
  },
});

/** Fresh on every run unless given, so that nothing is tuned to one input. */
export const seed = Number(flags.seed);

export const scratchFolder = mkdtempSync(path.join(os.tmpdir(), "segfair-bench-"));
process.on("exit", () => rmSync(scratchFolder, { recursive: true, force: true }));

export interface Timing {
  ms: number;
  peakMb?: number;
}

/** Of as many runs as `--repeats` says, the one with the middle time. */
export async function median<Run extends Timing>(run: () => Run | Promise<Run>): Promise<Run> {
  const runs = [await run()];
  while (runs.length < Number(flags.repeats)) runs.push(await run());
  return runs.sort((a, b) => a.ms - b.ms)[Math.floor(runs.length / 2)] as Run;
}

/** Times the command line, start-up included. Peak memory needs GNU time. */
export function timeCommand(args: string[], okStatuses = [0]): Timing & { stdout: string } {
  const program = path.join(cargoTargetFolder(), flags.profile, executableName("segfair"));
  const measured = spawnSync("time", ["--version"]).status === 0 ? ["time", "-f", "peak-kB %M"] : [];
  const [first = program, ...rest] = [...measured, program, ...args];
  const startMs = performance.now();
  const { status, stdout, stderr } = spawnSync(first, rest, { encoding: "utf8", maxBuffer: 1 << 30 });
  const ms = performance.now() - startMs;
  if (!okStatuses.includes(status ?? -1)) throw new Error(`segfair ${args.join(" ")}: ${stderr}`);
  const peakKb = /peak-kB (\d+)\s*$/.exec(stderr)?.[1];
  return { ms, stdout, peakMb: peakKb ? Number(peakKb) / 1024 : undefined };
}

export const python = process.env.SEGFAIR_PYTHON ?? "python3";

/** Runs a script of bench/peers on one thread, and parses its last line as JSON. */
export function runPeer<Result>(script: string, args: string[]): Result {
  const threads = { OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1", MKL_NUM_THREADS: "1", RAYON_NUM_THREADS: "1" };
  // A pinned OpenBLAS kernel would slow the peer down.
  const env = { ...process.env, ...threads, OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined };
  const file = path.join(projectRoot, "bench", "peers", script);
  const lines = output(python, [file, ...args], env).split("\n");
  return JSON.parse(lines.at(-1) ?? "") as Result;
}

/** The peer for networks in a browser. It is large, so it is no dependency. */
export function onnxRuntimeFolder(): string {
  const folder = path.join(projectRoot, "node_modules", "onnxruntime-web", "dist");
  if (!existsSync(folder)) throw new Error("The peer is missing. Run: npm install --no-save onnxruntime-web");
  return folder;
}

export { finishedResults } from "../tests/browser/page.ts";

/** Opens a view in a fresh browser. `act` gives the milliseconds it measured; the tab's peak memory is added on Linux. */
export async function timePage(
  view: string,
  workers: number,
  act: (page: Page) => Promise<number>,
  isHosted = false,
): Promise<Timing> {
  const host = isHosted ? await hostPage() : undefined;
  const browser = await chromium.launch(launchOptions());
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(600_000);
    await openPage(page, view, workers, host?.origin);
    // As long as a user takes to reach for the files.
    await page.waitForTimeout(1000);
    const ms = await act(page);
    if (process.platform !== "linux") return { ms };
    const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
    const peaksKb = processInfo
      .filter(({ type }) => type === "renderer")
      .map(({ id }) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]));
    return { ms, peakMb: Math.max(...peaksKb) / 1024 };
  } finally {
    await browser.close();
    host?.close();
  }
}

export async function elapsedMs(work: () => unknown): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

export const tableHeader = "| Job | Interface | Time | Peak memory | Peer | Speed-up |\n|---|---|--:|--:|---|--:|";

/** Prints one row of the Markdown table. */
export function report(job: string, via: string, { ms, peakMb }: Timing, peer?: { name: string; ms: number }): void {
  const time = (value: number): string =>
    value < 10_000 ? `${value.toFixed(value < 10 ? 1 : 0)} ms` : `${(value / 1000).toFixed(1)} s`;
  const comparison = peer ? [`${peer.name}, ${time(peer.ms)}`, `${(peer.ms / ms).toFixed(1)}x`] : ["", ""];
  console.log(`| ${[job, via, time(ms), peakMb ? `${peakMb.toFixed(0)} MB` : "", ...comparison].join(" | ")} |`);
}
