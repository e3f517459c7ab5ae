// Listing and pairing many files. A case without a prediction stops each interface once everything is paired.
import { rmSync } from "node:fs";
import path from "node:path";
import { contentsOf, dropUntil, makeCohort } from "./cohorts.ts";
import { flags, report, timeCommand, timePage } from "./harness.ts";
import { timePackage } from "./package.ts";

async function timePairing(fileCount: number): Promise<void> {
  const folder = makeCohort("tiny", fileCount / 2);
  const [truth, pred] = [path.join(folder, "truth"), path.join(folder, "pred")];
  rmSync(path.join(pred, "case_000001.png"));
  const job = `List and pair ${fileCount.toLocaleString("en")} files`;
  report(job, "command line", timeCommand(["score", "--truth", truth, "--pred", pred], [2]));
  const inPackage = timePackage([truth, pred], ({ MaskCohort }, fs, folders) => () => {
    const paths = folders.flatMap((side) => fs.readdirSync(side).map((name) => `${side}/${name}`));
    const files = paths.map((file, handle) => ({ handle, path: file }));
    return new MaskCohort(files, {
      read: (handle) => fs.readFileSync(paths[handle] ?? ""),
      size: (handle) => fs.statSync(paths[handle] ?? "").size,
    }).plan({}).case_count;
  });
  if (inPackage.result !== fileCount / 2) throw new Error(`${job}: there are ${inPackage.result} cases.`);
  report(job, "JS package", inPackage);
  const drops: [string, string[], boolean][] = [
    ["hosted page, one folder", [folder], true],
    ["page from disk, two folders", contentsOf(folder), false],
    ["page from disk, one folder", [folder], false],
  ];
  for (const [via, paths, isHosted] of drops) {
    report(job, via, await timePage("score", 1, (page) => dropUntil(page, paths, ".review .pairs"), isHosted));
  }
  rmSync(folder, { recursive: true });
}

export default async function pairing(): Promise<void> {
  for (const fileCount of flags.large ? [20_000, 200_000] : [20_000]) await timePairing(fileCount);
}
