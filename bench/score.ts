// From mask files to the group tables, beside exacta on one thread.
import { readdirSync, rmSync } from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import { output } from "../scripts/shell.ts";
import { contentsOf, dropUntil, listAndReadMs, makeCohort } from "./cohorts.ts";
import {
  finishedResults,
  flags,
  median,
  python,
  report,
  runPeer,
  scratchFolder,
  timeCommand,
  timePage,
} from "./harness.ts";
import { timePackage } from "./package.ts";

/** What it is, its kind in make_masks.py, the number of cases, and how many of them differ. */
type Cohort = [string, string, number, number?];

/** The peer's time for a longer cohort is scaled up from this many cases. */
const defaultPeerCases = 200;

const fundus = "798 × 664 PNG";
const volume = "256 × 256 × 128 NIfTI";
const headline: Cohort[] = [
  [fundus, "png", 200],
  [volume, "nifti", 8],
];
const long: Cohort[] = [
  [fundus, "png", 10_000],
  [volume, "nifti", 240, 24],
];
const others: Cohort[] = [
  ["798 × 664 BMP", "bmp", 200],
  ["798 × 664 TIFF", "tiff", 200],
  ["798 × 664 GIF", "gif", 200],
  ["798 × 664 JPEG", "jpeg", 200],
  ["798 × 664 .npy", "npy", 200],
  ["798 × 664 float64 .npz", "npz", 100],
  ["798 × 664 PNG, 2% speckle", "speckled", 50],
  ["2576 × 1934 PNG", "large-image", 40],
  ["256 × 256 × 128 NRRD", "nrrd", 8],
  ["256 × 256 × 128 MHA", "mha", 8],
  ["256 × 256 × 128 NIfTI, 100 labels", "many-labels", 8],
  ["512 × 512 × 300 NIfTI", "large-volume", 2],
];

interface PageRun {
  workers: number;
  isHosted?: boolean;
  isZipped?: boolean;
}

const everyPageRun: PageRun[] = [
  { workers: 1 },
  { workers: 2 },
  { workers: 1, isHosted: true },
  { workers: 1, isZipped: true },
  { workers: 2, isZipped: true },
];

/** Runs in the page, which shows labels that it inferred from greys before it scores. */
const confirmAtOnce = `new MutationObserver((_, observer) => {
  const button = document.querySelector(".review-actions .primary");
  if (button) [observer.disconnect(), button.click()];
}).observe(document.body, { childList: true, subtree: true })`;

function scoreInPackage(folder: string): ReturnType<typeof timePackage<string, number | undefined>> {
  return timePackage(folder, ({ scoreFolder, StudyAnalyser }, _, root) => () => {
    const study = scoreFolder(root);
    new StudyAnalyser(study).summary({});
    // exacta's first label is the rim where segfair reads the greys as optic structures.
    return study.scores.dice?.[Math.max(0, study.structures.indexOf("rim"))];
  });
}

async function timeScoring(
  what: string,
  folder: string,
  pageRuns: PageRun[],
  peerCases = defaultPeerCases,
): Promise<void> {
  const [truth = "", pred = "", table = ""] = ["truth", "pred", "cases.csv"].map((name) => path.join(folder, name));
  const count = readdirSync(truth).length;
  const job = `Score ${count.toLocaleString("en")} of ${what}`;
  const theirs = await median(() => {
    const found = runPeer<{ msPerCase: number; firstDice: number }>("exacta_scores.py", [folder, String(peerCases)]);
    return { ms: found.msPerCase * count, dice: found.firstDice };
  });
  const peer = { name: "exacta", ms: theirs.ms };

  const command = ["score", "--truth", truth, "--pred", pred, "--cases", table, "--threads", "1"];
  report(job, "command line", await median(() => timeCommand(command)), peer);
  const inPackage = await median(() => scoreInPackage(folder));
  const dice = inPackage.result ?? NaN;
  if (!(Math.abs(dice - theirs.dice) < 1e-6)) throw new Error(`${job}: Dice is ${dice}, and exacta's ${theirs.dice}.`);
  report(job, "JS package", inPackage, peer);

  const onlyReading = await median(() => timePage("score", 1, (page) => listAndReadMs(page, contentsOf(folder))));
  report(job, "the browser, only listing and reading", { ms: onlyReading.ms }, peer);
  const zip = path.join(scratchFolder, "cohort.zip");
  if (pageRuns.some(({ isZipped }) => isZipped)) output(python, ["-m", "zipfile", "-c", zip, truth, pred, table]);
  for (const { workers, isHosted, isZipped } of pageRuns) {
    const toTables = async (page: Page): Promise<number> => {
      await page.evaluate(confirmAtOnce);
      const ms = await dropUntil(page, isZipped ? [zip] : contentsOf(folder), ".overview table");
      // The intervals count towards the peak memory.
      await page.locator(finishedResults).waitFor();
      return ms;
    };
    const via = `${isHosted ? "hosted page" : "page"}, ${workers} worker${workers > 1 ? "s" : ""}${isZipped ? ", zipped" : ""}`;
    report(job, via, await median(() => timePage("score", workers, toTables, isHosted)), peer);
  }
}

async function timeCohorts(cohorts: Cohort[], pageRuns: PageRun[]): Promise<void> {
  for (const [what, kind, count, distinctCount] of cohorts) {
    const folder = makeCohort(kind, count, distinctCount);
    await timeScoring(what, folder, pageRuns, distinctCount);
    rmSync(folder, { recursive: true });
  }
}

export function formats(): Promise<void> {
  return timeCohorts(others, [{ workers: 1 }]);
}

export default function score(): Promise<void> {
  if (flags.cohort) return timeScoring(path.basename(flags.cohort), path.resolve(flags.cohort), everyPageRun);
  return timeCohorts(flags.large ? [...headline, ...long] : headline, everyPageRun);
}
