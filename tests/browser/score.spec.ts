import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { launchOptions } from "../../scripts/chromium.ts";
import { cargoTargetFolder } from "../../scripts/toolchain.ts";
import { downloaded, expect, expectAccessible, openPage, segfair, test } from "./fixtures.ts";
import { findings, finished } from "./results.ts";
import {
  dropFiles,
  exampleCohort,
  perCaseCsv,
  resultsHeading,
  rowsOf,
  score,
  scoreButton,
  scoresOf,
} from "./scoring.ts";

test.beforeEach(({ page }) => openPage(page));

test("the example is labelled synthetic, and shows its two gaps and the cases behind them", async ({ page }) => {
  await expectAccessible(page);
  await page.getByRole("button", { name: "Try the example" }).click();
  await expect(page.getByText("Synthetic data", { exact: true })).toBeVisible();
  const site = page.getByRole("region", { name: "Site", exact: true });
  await expect(site).toContainText(/There is a gap by site: .* worse for “C”/);
  await finished(page);
  await expect(findings(page).filter({ hasText: "gap by site" })).toContainText(
    /so it remains.*to rebalanced, the Dice gap narrowed as the worst group got better/,
  );
  await expect(findings(page).filter({ hasText: "gap by camera" })).toContainText("so it goes with structure size");

  const cups = rowsOf(await perCaseCsv(page)).filter((row) => row.method === "baseline" && row.structure === "cup");
  const [worst, next] = cups.sort((a, b) => Number(a.dice) - Number(b.dice)).map(({ id }) => id);
  await page.getByRole("region", { name: "Overview" }).getByTitle("Show the cases").first().click();
  const picture = page.getByRole("dialog").getByRole("img");
  await expect(picture).toHaveAccessibleName(new RegExp(`cup of ${worst}`));
  await expect(picture.locator("path.outline[d^=M]")).toHaveCount(2);
  await expectAccessible(page);
  await page.keyboard.press("ArrowRight");
  await expect(picture).toHaveAccessibleName(new RegExp(`cup of ${next}`));
  const side = async (): Promise<number> => Number((await picture.getAttribute("viewBox"))?.split(" ")[2]);
  const before = await side();
  await page.keyboard.press("+");
  await expect.poll(side).toBeLessThan(before);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
});

test("every input that the Rust tests scored gives the same scores in the page", async ({ page }) => {
  test.slow();
  const root = path.join(cargoTargetFolder(), "tmp", "scenarios");
  const scenarios = readdirSync(root).filter((name) => existsSync(path.join(root, name, "expected.csv")));
  expect(scenarios.length).toBeGreaterThan(50);
  for (const name of scenarios) {
    await test.step(name, async () => {
      await score(page, [path.join(root, name, "files")]);
      expect(scoresOf(await perCaseCsv(page))).toEqual(
        scoresOf(readFileSync(path.join(root, name, "expected.csv"), "utf8")),
      );
      await page.getByRole("button", { name: "Start over" }).click();
    });
  }
});

test("files can come one by one, and each reading can be corrected", async ({ page }) => {
  const cohort = exampleCohort(4);
  renameSync(cohort("baseline/eye_00002.png"), cohort("baseline/second try.png"));
  await dropFiles(page, [cohort("truth")]);
  await expect(page.getByText("There are no predictions yet")).toBeVisible();
  await dropFiles(page, [cohort("baseline"), cohort("cases.csv")]);
  await expect(scoreButton(page)).toHaveText("Confirm and score 4 cases");
  await expect(page.getByLabel("Meaning of 2 in truth")).toHaveValue("cup");
  await expect(page.getByRole("img", { name: "A mask of truth" })).toBeVisible();
  await expect(page.getByLabel("Id column").locator(":checked")).toHaveText("id");
  await expectAccessible(page);

  const enter = async (label: string, text: string): Promise<void> => {
    await page.getByLabel(label).fill(text);
    await page.keyboard.press("Tab");
  };
  await enter("Method of baseline", "<b>U-Net</b>");
  await enter("Prediction of <b>U-Net</b> for eye_00002", "second try");
  await expect(scoreButton(page)).toHaveText("Score 4 cases");
  await enter("Column spacing", "0.5");
  await enter("Row spacing", "0.5");
  await scoreButton(page).click();
  await expect(page.getByText("Scored <b>U-Net</b> against truth")).toBeVisible();

  renameSync(cohort("baseline/second try.png"), cohort("baseline/eye_00002.png"));
  const flags = ["--labels", "optic", "--spacing", "0.5,0.5", "--per-case", cohort("scores.csv")];
  segfair("score", "--truth", cohort("truth"), "--pred", `<b>U-Net</b>=${cohort("baseline")}`, ...flags);
  expect(scoresOf(await perCaseCsv(page))).toEqual(scoresOf(readFileSync(cohort("scores.csv"), "utf8")));

  await page.getByRole("button", { name: "Review how the files were read" }).click();
  await enter("Meaning of 2 in truth", "core");
  await expect(page.getByLabel("Meaning of 2 in <b>U-Net</b>")).toHaveValue("core");
});

test("a corrupt file is named, the other scores are kept, and the user decides", async ({ page }) => {
  const cohort = exampleCohort(4);
  writeFileSync(cohort("baseline/eye_00003.png"), readFileSync(cohort("baseline/eye_00003.png")).subarray(0, 200));
  await score(page, ["truth", "baseline"].map(cohort));
  await expect(page.getByLabel("Failed cases")).toContainText(
    /scored as missed. baseline\/eye_00003.png: the file is damaged/,
  );
  const statuses = async (): Promise<string> =>
    rowsOf(await perCaseCsv(page))
      .filter(({ structure }) => structure === "cup")
      .map(({ status }) => status)
      .join();
  expect(await statuses()).toBe("ok,ok,missed,ok");
  await page.getByLabel("A case without a usable prediction").selectOption({ label: "Leave it out, for every method" });
  await expect(page.getByLabel("Failed cases")).toContainText("eye_00003 is left out");
  expect(await statuses()).toBe("ok,ok,ok");
});

test("a run shows its progress, can be cancelled, and can be started again", async ({ page }) => {
  const cohort = exampleCohort(1);
  for (let index = 2; index <= 3000; index++) {
    for (const side of ["truth", "baseline"])
      copyFileSync(cohort(`${side}/eye_00001.png`), cohort(`${side}/eye_${index}.png`));
  }
  await openPage(page, "score", 1);
  await dropFiles(page, ["truth", "baseline"].map(cohort));
  await expect(page.getByText(/of 3,000, about \d+ s left/)).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  await expect(resultsHeading(page)).toHaveCount(0);
  await scoreButton(page).click();
  await expect(page.getByText(/^3,000 cases/)).toBeVisible({ timeout: 120_000 });
});

test("a worker that runs out of memory is replaced, and only its case fails", async () => {
  // A chequerboard has a run for every voxel, so this one needs more than the 128 MB allowed below.
  const side = 6001;
  const header = `NRRD0004\ntype: uint8\ndimension: 2\nsizes: ${side} ${side}\nencoding: gzip\n\n`;
  const chequerboard = Buffer.concat([Buffer.from(header), gzipSync(Buffer.alloc(side * side, Buffer.from([0, 1])))]);
  const cohort = exampleCohort(40);
  writeFileSync(cohort("baseline/eye_00001.png"), chequerboard);
  writeFileSync(cohort("truth/eye_00030.png"), chequerboard);
  const options = launchOptions();
  const browser = await chromium.launch({ ...options, args: ["--js-flags=--wasm-max-mem-pages=2048"] });
  const page = await browser.newPage();
  await openPage(page, "score", 2);
  await score(page, ["truth", "baseline"].map(cohort));
  await expect(page.getByLabel("Failed cases").getByRole("listitem")).toHaveText([
    /eye_00001 is scored as missed. baseline\/eye_00001.png: the worker ran out of memory/,
    /eye_00030 is left out. truth\/eye_00030.png: the worker ran out of memory/,
  ]);
  expect(rowsOf(await perCaseCsv(page)).filter(({ status }) => status === "ok")).toHaveLength(38 * 3);
  await browser.close();
});

test("settings saved in the page replay in the page and on the command line", async ({ page }) => {
  const cohort = exampleCohort(40);
  const inputs = ["truth", "baseline", "cases.csv"].map(cohort);
  const analysis = async (): Promise<unknown> =>
    (
      JSON.parse(String(await downloaded(page.getByRole("button", { name: "JSON", exact: true })))) as {
        attributes: unknown;
      }
    ).attributes;
  await score(page, inputs);
  await page.getByText("Metrics, patients and conventions").click();
  await page.getByLabel("Equity formula").selectOption('"sum"');
  await expect(page.getByText(/sum of/).first()).toBeVisible();
  const first = await analysis();
  writeFileSync(cohort("settings.json"), await downloaded(page.getByRole("button", { name: "Save settings" })));
  const replayed = segfair(
    "score",
    "--truth",
    cohort("truth"),
    "--pred",
    cohort("baseline"),
    "--cases",
    cohort("cases.csv"),
    "--settings",
    cohort("settings.json"),
    "--json",
  );
  expect((JSON.parse(replayed) as { attributes: unknown }).attributes).toEqual(first);

  page.on("dialog", (dialog) => void dialog.accept());
  await page.getByRole("button", { name: "Start over" }).click();
  await score(page, [...inputs, cohort("settings.json")]);
  expect(await analysis()).toEqual(first);
  await expect(page.getByText("saved for other files")).toHaveCount(0);
  await page.getByText("Metrics, patients and conventions").click();
  await page.getByLabel("Equity formula").selectOption('"sd"');
  await expect(page.getByText(/sum of/)).toHaveCount(0);
  await dropFiles(page, [cohort("settings.json")]);
  await expect(page.getByText(/sum of/).first()).toBeVisible();

  await page.getByRole("button", { name: "Start over" }).click();
  copyFileSync(cohort("rebalanced/eye_00001.png"), cohort("baseline/eye_00001.png"));
  await score(page, [...inputs, cohort("settings.json")]);
  await expect(page.getByText("These inputs differ: baseline")).toBeVisible();
});

test("photographs lie under the outlines, results outlast other views, and leaving asks first", async ({ page }) => {
  const cohort = exampleCohort(1);
  mkdirSync(cohort("images"));
  copyFileSync(cohort("truth/eye_00001.png"), cohort("images/eye_00001.png"));
  await score(page, ["truth", "baseline", "images"].map(cohort));
  for (const link of (await page.getByRole("navigation").getByRole("link").all()).reverse()) await link.click();
  await page.getByTitle("Show the cases").first().click();
  await expect(page.getByRole("dialog").locator("image")).toHaveAttribute("href", /^blob:/);
  const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  expect(dialog.type()).toBe("beforeunload");
  await dialog.dismiss();
});
