// The overview of many organs and of a wide table, the search for weak spots, and how the statistics scale.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { drop } from "../tests/browser/page.ts";
import { scoreTable, type TableShape } from "../tests/browser/score-table.ts";
import {
  elapsedMs,
  finishedResults as finished,
  median,
  report,
  scratchFolder,
  seed,
  timeCommand,
  timePage,
} from "./harness.ts";
import { clickToFrameMs, dropTable, optic } from "./statistics.ts";

function saved(name: string, shape: Omit<TableShape, "seed">): string {
  const file = path.join(scratchFolder, `${name}.csv`);
  writeFileSync(file, scoreTable({ ...shape, seed }));
  return file;
}

async function manyOrgans(): Promise<void> {
  const structures = Array.from({ length: 117 }, (_, organ) => `organ_${organ}`);
  const file = saved("organs", { cases: 1200, methods: 3, structures, withGap: "organ_80", idleColumns: 1 });
  const job = "117 structures, 3 methods, 1,200 cases, 5 attributes";
  report(job, "command line, 2 threads", timeCommand(["compare", file, "--threads", "2"]));
  report(
    `${job}, adjusted, with weak spots`,
    "command line, 2 threads",
    timeCommand(["compare", file, "--threads", "2", "--adjust", "size", "--weak-spots"]),
  );
  const times = { reading: 0, estimates: 0 };
  const timing = await timePage("score", 2, async (page) => {
    await drop(page.locator(".drop-zone").first(), [file]);
    const [reading = NaN, estimates = NaN, all = NaN] = await clickToFrameMs(page, "document.body", [
      ".results",
      ".gap-map td",
      finished,
    ]);
    Object.assign(times, { reading, estimates: estimates - reading });
    const first = await page.locator(".findings li").first().innerText();
    if (!first.includes("organ_80")) throw new Error(`The first finding is not the planted gap: ${first}`);
    return all - reading;
  });
  report(`${job}: reading`, "page, 2 workers", { ms: times.reading });
  report(`${job}: then the estimates`, "page, 2 workers", { ms: times.estimates });
  report(`${job}: or all verdicts`, "page, 2 workers", timing);
}

async function wideTable(): Promise<void> {
  const file = saved("wide", { cases: 2000, methods: 1, structures: ["cup"], idleColumns: 296 });
  let longestMs = 0;
  const timing = await timePage("score", 2, async (page) => {
    await page.evaluate(`window.tasksMs = [0];
      new PerformanceObserver((list) => tasksMs.push(...list.getEntries().map((task) => task.duration))).observe({ type: "longtask" })`);
    const ms = await elapsedMs(() => dropTable(page, file).then(() => page.locator(finished).waitFor()));
    longestMs = await page.evaluate<number>("Math.max(...tasksMs)");
    return ms;
  });
  report("2,000 cases, 300 columns: drop to verdicts", "page, 2 workers", timing);
  report("2,000 cases, 300 columns: longest pause over 50 ms", "page, 2 workers", { ms: longestMs });
}

async function weakSpots(): Promise<void> {
  const file = saved("spots", { cases: 1000, methods: 2, structures: optic, idleColumns: 8 });
  const timing = await timePage("score", 1, async (page) => {
    await dropTable(page, file);
    await page.locator(finished).waitFor();
    const [ms = NaN] = await clickToFrameMs(page, `document.querySelector(".control-choice input")`, [
      ".findings .weak-spot",
    ]);
    return ms;
  });
  report("Weak spots: 1,000 patients, 12 attributes, 3 structures, 2 methods", "page, 1 worker", timing);
}

async function scaling(): Promise<void> {
  for (const [methods, structures] of [
    [1, ["cup"]],
    [2, optic],
  ] as const) {
    const time = (cases: number): Promise<ReturnType<typeof timeCommand>> => {
      const file = saved("scaling", { cases, methods, structures: [...structures] });
      return median(() => timeCommand(["compare", file, "--threads", "1"]));
    };
    const [small, large] = [await time(10_000), await time(100_000)];
    const job = `${methods} × ${structures.length} scores a case`;
    report(`10,000 cases, ${job}`, "command line", small);
    report(`100,000 cases, ${job}: ${(large.ms / small.ms).toFixed(1)} times as long`, "command line", large);
  }
}

export default async function overview(): Promise<void> {
  for (const benchmark of [manyOrgans, wideTable, weakSpots, scaling]) await benchmark();
}
