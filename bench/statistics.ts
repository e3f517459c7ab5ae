// Group statistics from per-case scores: the bootstrap beside fairlearn's, and the page's response times.
import { writeFileSync } from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import type { Analysis, AnalysisOptions } from "segfair";
import { drop } from "../tests/browser/page.ts";
import { scoreTable } from "../tests/browser/score-table.ts";
import {
  elapsedMs,
  flags,
  finishedResults as finished,
  report,
  runPeer,
  scratchFolder,
  seed,
  timeCommand,
  timePage,
  type Timing,
} from "./harness.ts";
import { timePackage } from "./package.ts";

export const optic = ["cup", "rim", "disc"];

export function saveTable(cases: number, methods: number, structures: string[]): string {
  const file = path.join(scratchFolder, `scores-${cases}-${methods}.csv`);
  writeFileSync(file, scoreTable({ cases, methods, structures, seed }));
  return file;
}

function analyseInPackage(file: string, options: AnalysisOptions): Timing {
  return timePackage({ file, options }, ({ poolScores, StudyAnalyser }, fs, { file, options }) => () => {
    new StudyAnalyser(poolScores([file], [fs.readFileSync(file)], {})).analyse(options);
  });
}

function oneAttribute(): void {
  const file = saveTable(2000, 1, ["cup"]);
  const peer = {
    name: "fairlearn",
    ...runPeer<{ ms: number; gap: number }>("fairlearn_bootstrap.py", [file, "race", "2000"]),
  };
  const job = "Intervals for one attribute, 2,000 cases, 2,000 resamples";
  const command = timeCommand(["compare", file, "--by", "race", "--metric", "dice", "--threads", "1", "--json"]);
  const gap = (JSON.parse(command.stdout) as Analysis).attributes[0]?.scores[0]?.disparity?.gap.value ?? NaN;
  if (!(Math.abs(gap - peer.gap) < 1e-12)) throw new Error(`The gap is ${gap}, and fairlearn's ${peer.gap}.`);
  report(job, "command line", command, peer);
  report(job, "JS package", analyseInPackage(file, { attributes: [["race"]], metrics: ["dice"] }), peer);
}

/** From a click until the frame after `done` first matches. It is timed inside the page, to leave out the driver. */
export function clickToFrameMs(page: Page, click: string, done: string[]): Promise<number[]> {
  return page.evaluate(`(async () => {
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const [startMs, times] = [performance.now(), []];
    ${click}.click();
    for (const selector of ${JSON.stringify(done)}) {
      while (!document.querySelector(selector)) await frame();
      times.push(performance.now() - startMs);
    }
    return times;
  })()`);
}

export async function dropTable(page: Page, file: string): Promise<void> {
  await drop(page.locator(".drop-zone").first(), [file]);
  await page.locator(".overview table").first().waitFor();
}

async function fiveMethods(cases: number): Promise<void> {
  const file = saveTable(cases, 5, optic);
  const job = `${cases.toLocaleString("en")} cases, 5 methods, 3 structures, 4 attributes`;
  report(`${job}: all intervals`, "command line", timeCommand(["compare", file, "--threads", "1"]));
  report(`${job}: all intervals`, "JS package", analyseInPackage(file, {}));
  for (const workers of [1, 2]) {
    const times = { table: 0, intervals: 0, regroup: 0 };
    const timing = await timePage("score", workers, async (page) => {
      times.table = await elapsedMs(() => dropTable(page, file));
      times.intervals = await elapsedMs(() => page.locator(finished).waitFor());
      await page.waitForTimeout(1000);
      const chip = `[...document.querySelectorAll(".chip")].find((chip) => chip.textContent.trim() === "structure size")`;
      const [regroup = NaN, all = NaN] = await clickToFrameMs(page, chip, [
        "[aria-label='Structure size'] table",
        finished,
      ]);
      times.regroup = regroup;
      return all;
    });
    const via = `page, ${workers} worker${workers > 1 ? "s" : ""}`;
    report(`${job}: drop to tables`, via, { ms: times.table });
    report(`${job}: all intervals`, via, { ...timing, ms: times.intervals });
    report(`${job}: a new attribute's table`, via, { ms: times.regroup });
    report(`${job}: its intervals`, via, { ms: timing.ms });
  }
}

async function longList(): Promise<void> {
  const file = saveTable(33_334, 1, optic);
  let slowestFrameMs = 0;
  const timing = await timePage("score", 2, async (page) => {
    await dropTable(page, file);
    await page.locator(finished).waitFor();
    await page.getByText(/^All .* per-case scores$/).click();
    await page.locator(".case-list tbody tr").first().waitFor();
    await page.waitForTimeout(1000);
    slowestFrameMs = await page.evaluate<number>(`(async () => {
      const list = document.querySelector(".case-list");
      let [slowest, last] = [0, await new Promise(requestAnimationFrame)];
      for (let frame = 0; frame < 120; frame++) {
        list.scrollTop += frame % 30 === 29 ? 500000 : 300;
        const now = await new Promise(requestAnimationFrame);
        [slowest, last] = [Math.max(slowest, now - last), now];
      }
      list.scrollTop = 0;
      return slowest;
    })()`);
    await page.locator(".case-list [aria-rowindex='2'] [title=eye0]").waitFor();
    const heading = `document.querySelector(".case-list [title=Dice]")`;
    const [ms = NaN] = await clickToFrameMs(page, heading, [".case-list [aria-rowindex='2'] th :not([title=eye0])"]);
    return ms;
  });
  report("100,000 rows: sorting", "page", timing);
  report("100,000 rows: slowest frame while scrolling", "page", { ms: slowestFrameMs });
}

export default async function statistics(): Promise<void> {
  oneAttribute();
  await fiveMethods(2000);
  await longList();
  if (flags.large) await fiveMethods(20_000);
}
