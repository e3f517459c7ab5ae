// How the page gets at dropped files: listed by name first, and read only when they are needed.
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { expect, openPage, segfair, test } from "./fixtures.ts";
import { hostPage } from "./host.ts";
import { dropFiles, exampleCohort, perCaseCsv, rowsOf, score, scoreButton, scoresOf } from "./scoring.ts";

function commandLineScores(cohort: (name: string) => string): string[] {
  const out = test.info().outputPath("scores.csv");
  const preds = ["--pred", cohort("baseline"), "--pred", cohort("rebalanced")];
  segfair("score", "--truth", cohort("truth"), ...preds, "--labels", "optic", "--resamples", "0", "--per-case", out);
  return scoresOf(readFileSync(out, "utf8"));
}

test("a dropped folder is listed whole, from a host and from disk", async ({ page }) => {
  // Enough files for the hosted page to turn from entries to handles, which lack the last name.
  const cohort = exampleCohort(80);
  for (const side of ["truth", "baseline", "rebalanced"]) {
    renameSync(cohort(`${side}/eye_00001.png`), cohort(`${side}/taken 12:30.png`));
  }
  const expected = commandLineScores(cohort);
  expect(expected.at(-1)).toContain("taken 12:30");
  const host = await hostPage();
  for (const url of [host.origin, undefined]) {
    await openPage(page, "score", undefined, url);
    await score(page, [cohort("")]);
    expect(scoresOf(await perCaseCsv(page))).toEqual(expected);
  }
  host.close();
});

test("a zip too large to read at once gives the scores of its files", async ({ page }) => {
  const caseCount = 400;
  const { exampleCohort: zipped } = (await import(
    new URL("../../pkg/internal-node.js", import.meta.url).href
  )) as typeof import("segfair/internal");
  const zip = test.info().outputPath("cohort.zip");
  writeFileSync(zip, zipped(caseCount, 1));
  expect(statSync(zip).size).toBeGreaterThan(2 * 2 ** 20);
  await openPage(page);
  await score(page, [zip]);
  expect(scoresOf(await perCaseCsv(page))).toEqual(commandLineScores(exampleCohort(caseCount)));
});

test("a file that goes missing after the drop is named, and its neighbours are scored", async ({ page }) => {
  const cohort = exampleCohort(40);
  rmSync(cohort("baseline/eye_00040.png"));
  await openPage(page, "score", 1);
  await dropFiles(page, ["truth", "baseline"].map(cohort));
  await expect(scoreButton(page)).toBeVisible();
  rmSync(cohort("baseline/eye_00002.png"));
  await scoreButton(page).click();
  await expect(page.getByLabel("Failed cases")).toContainText("baseline/eye_00002.png: could not be read");
  const missed = rowsOf(await perCaseCsv(page)).filter((row) => row.structure === "cup" && row.status !== "ok");
  expect(missed.map(({ id }) => id)).toEqual(["eye_00002", "eye_00040"]);
});
