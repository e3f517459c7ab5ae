// From mask files to the group tables, beside exacta on one thread.
import { copyFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import { drop } from "../tests/browser/page.ts";
import {
  elapsedMs,
  flags,
  loadPackage,
  report,
  runPeer,
  scratchFolder,
  seed,
  timeCommand,
  timePage,
} from "./harness.ts";

/** The peer's time for a longer cohort is scaled up from this many cases. */
const peerCases = 200;

/** What it is, its kind in make_masks.py, and the number of cases. */
type Cohort = [string, string, number];

const headline: Cohort[] = [
  ["798 × 664 PNG", "png", 200],
  ["256 × 256 × 128 NIfTI", "nifti", 8],
];
const others: Cohort[] = [
  ["798 × 664 BMP", "bmp", 100],
  ["798 × 664 TIFF", "tiff", 100],
  ["798 × 664 GIF", "gif", 100],
  ["798 × 664 .npy", "npy", 100],
  ["798 × 664 float64 .npz", "npz", 100],
  ["798 × 664 PNG, 2% speckle", "speckled", 50],
  ["2576 × 1934 PNG", "large-image", 40],
  ["256 × 256 × 128 NRRD", "nrrd", 4],
  ["256 × 256 × 128 NIfTI, 100 labels", "many-labels", 2],
  ["512 × 512 × 300 NIfTI", "large-volume", 1],
];

function make(kind: string, count: number): string {
  const folder = path.join(scratchFolder, `${kind}-${count}`);
  const madeCount = Math.min(count, peerCases);
  runPeer("make_masks.py", [kind, String(madeCount), String(seed), folder]);
  // Drawing masks is slower than scoring them, so a long cohort repeats its first ones.
  for (const side of ["truth", "pred"]) {
    const name = (index: number): string => path.join(folder, side, `case_${String(index).padStart(6, "0")}.png`);
    for (let index = madeCount; index < count; index++) copyFileSync(name(index % madeCount), name(index));
  }
  return folder;
}

/** From the drop event until `selector` matches, timed inside the page to leave out the driver. */
async function dropUntil(page: Page, folder: string, selector: string): Promise<number> {
  await page.evaluate(`window.measuredMs = new Promise((resolve) => addEventListener("drop", () => {
    const startMs = performance.now();
    new MutationObserver(() => document.querySelector(${JSON.stringify(selector)}) && resolve(performance.now() - startMs))
      .observe(document.body, { childList: true, subtree: true });
  }, true)), 0`);
  await drop(
    page.locator(".drop-zone"),
    readdirSync(folder).map((name) => path.join(folder, name)),
  );
  return page.evaluate("measuredMs");
}

async function timeScoring(what: string, folder: string, workerCounts: number[]): Promise<void> {
  const [truth, pred, table] = ["truth", "pred", "cases.csv"].map((name) => path.join(folder, name)) as [
    string,
    string,
    string,
  ];
  const names = readdirSync(truth);
  const job = `Score ${names.length.toLocaleString("en")} of ${what}`;
  const { msPerCase, firstDice } = runPeer<{ msPerCase: number; firstDice: number }>("exacta_scores.py", [
    folder,
    String(peerCases),
  ]);
  const peer = { name: "exacta", ms: msPerCase * names.length };

  report(
    job,
    "command line",
    timeCommand(["score", "--truth", truth, "--pred", pred, "--cases", table, "--threads", "1"]),
    peer,
  );
  const { MaskCohort } = await loadPackage();
  const ms = await elapsedMs(() => {
    const paths = ["truth", "pred"].flatMap((side) => names.map((name) => `${side}/${name}`));
    const contents = paths.map((file) => readFileSync(path.join(folder, file)));
    const given = paths.map((file, handle) => ({ handle, path: file, size_bytes: contents[handle]?.length ?? 0 }));
    const cohort = new MaskCohort(given, {
      read: (handle, offset, length) => contents[handle]?.subarray(offset, offset + length) ?? new Uint8Array(),
    });
    const dice = cohort.score({}).scores[0]?.measures.dice ?? NaN;
    if (!(Math.abs(dice - firstDice) < 1e-6)) throw new Error(`${job}: Dice is ${dice}, and exacta's ${firstDice}.`);
    cohort.free();
  });
  report(job, "JS package", { ms }, peer);
  for (const workers of workerCounts) {
    const timing = await timePage("score", workers, (page) => dropUntil(page, folder, ".attribute table"));
    report(job, `page, ${workers} worker${workers > 1 ? "s" : ""}`, timing, peer);
  }
}

/** A case without a prediction stops the page and the command line once everything is paired. */
async function timePairing(fileCount: number): Promise<void> {
  const folder = make("tiny", fileCount / 2);
  rmSync(path.join(folder, "pred", "case_000001.png"));
  const job = `List and pair ${fileCount.toLocaleString("en")} files`;
  report(
    job,
    "command line",
    timeCommand(["score", "--truth", path.join(folder, "truth"), "--pred", path.join(folder, "pred")], [2]),
  );
  report(job, "page", await timePage("score", 1, (page) => dropUntil(page, folder, ".review .pairs")));
  rmSync(folder, { recursive: true });
}

export async function pairing(): Promise<void> {
  for (const fileCount of flags.large ? [20_000, 200_000] : [20_000]) await timePairing(fileCount);
}

export async function formats(): Promise<void> {
  for (const [what, kind, count] of others) await timeScoring(what, make(kind, count), [1]);
}

export default async function (): Promise<void> {
  if (flags.cohort) return timeScoring(path.basename(flags.cohort), path.resolve(flags.cohort), [1, 2]);
  for (const [what, kind, count] of headline) await timeScoring(what, make(kind, count), [1, 2]);
  if (flags.large) await timeScoring("798 × 664 PNG", make("png", 10_000), [1, 2]);
}
