import { cpSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import { data, drop, expect, expectAccessible, openPage, test } from "./fixtures.ts";
import { cargoTargetFolder } from "../../scripts/toolchain.ts";
import { detail } from "./results.ts";
import { dropFiles, exampleCohort, perCaseCsv, resultsHeading, score, rowsOf, scoreButton } from "./scoring.ts";

async function enter(page: Page, label: string, text: string): Promise<void> {
  await page.getByLabel(label).fill(text);
  await page.keyboard.press("Tab");
}

test.beforeEach(({ page }) => openPage(page));

test("a question states its proposal and leads to its answer, with the button still in sight", async ({ page }) => {
  const cohort = exampleCohort(4);
  rmSync(cohort("baseline/eye_00002.png"));
  await dropFiles(page, ["truth", "baseline"].map(cohort));
  await expect(page.getByText("Proposed: score it as missed.")).toBeVisible();
  await page.getByRole("button", { name: "Change under Pairs" }).click();
  await expect(page.getByRole("heading", { name: "Pairs" })).toBeFocused();
  await expect(page.getByLabel("A case without a usable prediction")).toBeInViewport();
  await expect(page.getByRole("heading", { name: "Your files" })).not.toBeInViewport();
  await expect(scoreButton(page)).toBeInViewport();
  await expectAccessible(page);
});

test("a renamed method keeps its labels and its pairs, and a structure has one colour", async ({ page }) => {
  const cohort = exampleCohort(4);
  renameSync(cohort("baseline/eye_00002.png"), cohort("baseline/second try.png"));
  await dropFiles(page, ["truth", "baseline"].map(cohort));
  await enter(page, "Prediction of baseline for eye_00002", "second try");
  await expect(scoreButton(page)).toHaveText("Score 4 cases");
  await page.getByRole("region", { name: "Labels of truth" }).getByLabel("Encoding").selectOption('"optic"');
  await enter(page, "Meaning of 1 in baseline", "cup");
  await expect(page.getByRole("region", { name: "Labels of baseline" }).locator(":checked")).toHaveText("As listed");
  await enter(page, "Meaning of 2 in baseline", "rim");

  const colour = (field: string): Promise<string | null> =>
    page
      .getByRole("listitem")
      .filter({ has: page.getByLabel(field) })
      .locator(".swatch")
      .getAttribute("style");
  await expect
    .poll(async () => (await colour("Meaning of 2 in baseline")) === (await colour("Meaning of 1 in truth")))
    .toBe(true);
  expect(await colour("Meaning of 1 in baseline")).not.toBe(await colour("Meaning of 1 in truth"));

  await enter(page, "Method of baseline", "truth");
  await expect(page.getByLabel("Method of baseline")).toHaveJSProperty("validity.valid", false);
  await enter(page, "Method of baseline", "U-Net");
  await expect(page.getByLabel("Meaning of 1 in U-Net")).toHaveValue("cup");
  await expect(page.getByLabel("Meaning of 2 in U-Net")).toHaveValue("rim");
  await expect(page.getByRole("row", { name: "eye_00002" })).toContainText("second try.png");
});

test("where each structure has its own file, ticks say which values are in it", async ({ page }) => {
  const cohort = exampleCohort(4);
  for (const part of ["OD", "OC"]) cpSync(cohort("truth"), cohort(`gt/${part}`), { recursive: true });
  cpSync(cohort("truth"), cohort("pred"), { recursive: true });
  await dropFiles(page, ["gt", "pred"].map(cohort));
  const values = page.getByRole("group", { name: "Values of the structure in truth" });
  await expect(values.locator("label:has(:checked)")).toHaveText(["1", "2"]);
  // The tick follows the plan, which comes from a worker.
  await values.getByLabel("1").click();
  await expect(values.locator("label:has(:checked)")).toHaveText(["2"]);
  await expect(scoreButton(page)).toHaveText("Score 4 cases");
  await scoreButton(page).click();
  const cups = rowsOf(await perCaseCsv(page)).filter(({ structure }) => structure === "cup");
  expect(cups.map(({ dice }) => dice)).toEqual(["1", "1", "1", "1"]);
});

test("what is being typed outlasts the answer to an earlier correction", async ({ page }) => {
  const cohort = exampleCohort(4);
  rmSync(cohort("baseline/eye_00002.png"));
  await dropFiles(page, ["truth", "baseline"].map(cohort));
  await page.getByLabel("NSD tolerance").fill("3.5");
  // This leaves the focus where it is.
  await page.getByLabel("A case without a usable prediction").selectOption('"skip"');
  await expect(page.getByText("Proposed:")).toBeHidden();
  await expect(page.getByLabel("NSD tolerance")).toHaveValue("3.5");
});

test("a case table is dropped where it is asked for, and a look at the review costs no scoring", async ({ page }) => {
  const cohort = exampleCohort(40);
  await score(page, ["truth", "baseline"].map(cohort));
  await expect(page.getByRole("img", { name: /^Per-case scores: cup/ }).locator("[data-target]")).toHaveCount(40);
  await drop(page.getByRole("group", { name: "Case table" }), [cohort("cases.csv")]);
  await expect(page.getByRole("region", { name: "Site", exact: true })).toBeVisible();

  const review = page.getByRole("button", { name: "Review how the files were read" });
  await review.click();
  await page.getByRole("button", { name: "Back to the results" }).click();
  await expect(resultsHeading(page)).toBeVisible();
  await review.click();
  await enter(page, "NSD tolerance", "3");
  await scoreButton(page).click();
  await expect(resultsHeading(page)).toBeVisible();
  await expect(await detail(page, "All cases")).toContainText("NSD within 3 px");
});

test("one case has its table and no chart", async ({ page }) => {
  await score(page, ["truth", "baseline"].map(exampleCohort(1)));
  const section = page.getByRole("region", { name: "All cases" });
  await expect(section).toHaveAttribute("aria-busy", "false");
  await expect(section.getByRole("table")).toBeVisible();
  await expect(section.getByRole("combobox")).toHaveCount(0);
});

/** Files that the Rust tests have written. */
const scenario = (name: string): string => path.join(cargoTargetFolder(), "tmp", "scenarios", name, "files");
const diceOf = async (page: Page): Promise<string[]> =>
  rowsOf(await perCaseCsv(page)).map(({ structure, dice }) => `${structure} ${dice}`);

test("anatomy is asked, and labels that fit better exchanged are a question with two answers", async ({ page }) => {
  for (const [answer, dice] of [
    ["Read them so and score again", 1],
    ["The model really is that bad", 0],
  ] as const) {
    await dropFiles(page, [scenario("that-bad")]);
    await expect(page.getByText("Are these masks of eyes?")).toBeVisible();
    await page.getByRole("button", { name: "No, keep the numbers" }).click();
    await expect(scoreButton(page)).toHaveText("Score 3 cases");
    await scoreButton(page).click();
    await expect(page.getByText("Dice 1.00, against 0.00 as read")).toBeVisible();
    await expectAccessible(page);
    await page.getByRole("button", { name: answer }).click();
    expect((await diceOf(page)).slice(0, 2)).toEqual([`1 ${dice}`, `2 ${dice}`]);
    await page.getByRole("button", { name: "Start over" }).click();
  }
});

test("naming labels drops no case, reaches every side, and takes in a label that only the run found", async ({
  page,
}) => {
  await score(page, [scenario("late-label")]);
  await page.getByRole("button", { name: "Review how the files were read" }).click();
  await enter(page, "Meaning of 1 in pred", "liver");
  await expect(page.getByLabel("Meaning of 1 in truth")).toHaveValue("liver");
  await enter(page, "Meaning of 5 in truth", "lesion");
  await expect(page.getByLabel("Meaning of 5 in pred")).toHaveValue("lesion");
  await scoreButton(page).click();
  await expect(resultsHeading(page)).toBeVisible();
  const rows = await diceOf(page);
  expect(["liver 1", "lesion 1"].map((row) => rows.filter((own) => own === row).length)).toEqual([41, 1]);
});

test("of three sets, a new truth takes the old one's place, and choices stay with their files", async ({ page }) => {
  const cohort = exampleCohort(4);
  for (const [from, to] of [
    ["baseline", "alpha"],
    ["rebalanced", "beta"],
    ["truth", "radiologist"],
  ] as const)
    renameSync(cohort(from), cohort(to));
  await dropFiles(page, ["alpha", "beta", "radiologist"].map(cohort));
  await page.getByRole("region", { name: "Labels of truth" }).getByLabel("Encoding").selectOption('"any"');
  await expect(page.getByLabel("Meaning of 2 in truth")).toHaveValue("foreground");
  await page.getByLabel("What radiologist holds").selectOption("True masks");
  await expect(page.getByLabel("What alpha holds")).toHaveValue('"prediction"');
  const encoding = (side: string) => page.getByRole("region", { name: `Labels of ${side}` }).getByLabel("Encoding");
  await expect(encoding("alpha")).toHaveValue('"any"');
  await expect(encoding("truth")).toHaveValue("null");
});

test("the one missing prediction joins its method wherever it is dropped, and any file can be removed", async ({
  page,
}) => {
  const cohort = exampleCohort(4);
  renameSync(cohort("baseline/eye_00002.png"), cohort("eye_00002.png"));
  writeFileSync(cohort("settings.json"), '{"format": "segfair-settings", "format_version": 1, "reading": ');
  await dropFiles(page, ["truth", "baseline", "settings.json"].map(cohort));
  await expect(page.getByLabel("Notes on the files")).toContainText("the settings are damaged");
  await drop(page.getByRole("heading", { name: "Sets" }), [cohort("eye_00002.png")]);
  await expect(page.getByText("Scored baseline against truth")).toBeVisible();

  await page.getByRole("button", { name: "Review how the files were read" }).click();
  await page.getByText("9 dropped files").click();
  await page.getByLabel("Find a file").fill("00003");
  await page.getByRole("button", { name: "Remove truth/eye_00003.png" }).click();
  await expect(page.locator(".results-heading")).toContainText("3 cases");
});

test("an nnU-Net folder, dropped untouched, is one method with the structures' names", async ({ page }) => {
  await dropFiles(page, [data("nnunet")]);
  const table = page.getByRole("region", { name: "All cases" }).getByRole("table").first();
  await expect(table).toContainText(/Anterior.*0\.8978.*Posterior.*0\.8802/);
});

test("a pair is made by its file's name, the last name cannot be cleared, and an obstacle stays in sight", async ({
  page,
}) => {
  const cohort = exampleCohort(4);
  renameSync(cohort("baseline/eye_00002.png"), cohort("baseline/second try.png"));
  await dropFiles(page, ["truth", "baseline"].map(cohort));
  await enter(page, "Prediction of baseline for eye_00002", "second try.png");
  await expect(scoreButton(page)).toHaveText("Score 4 cases");
  await enter(page, "Meaning of 1 in truth", "");
  await expect(page.getByLabel("Meaning of 1 in baseline")).toHaveValue("");
  await enter(page, "Meaning of 2 in truth", "");
  await expect(page.getByLabel("Meaning of 2 in truth")).toHaveJSProperty("validity.valid", false);
  await enter(page, "Meaning of 2 in truth", "cup");
  await enter(page, "Slice spacing", "3");
  await expect(page.getByRole("alert")).toContainText("none is given between columns");
  await expect(page.getByRole("alert")).toBeInViewport();
});

test("the question on sizes says that confirming scales", async ({ page }) => {
  await dropFiles(page, [scenario("enlarge")]);
  await expect(page.getByText("Proposed: scale to the truth’s size.")).toBeVisible();
});
