// Real masks in the page, against the values of MedPy, MONAI and surface-distance.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { data, expect, openPage, test } from "./fixtures.ts";
import { detail } from "./results.ts";
import { dropFiles, perCaseCsv, resultsHeading, rowsOf, score, scoreButton } from "./scoring.ts";

// MONAI's NSD is a count too, but in float32.
const tolerances = {
  dice: 1e-9,
  iou: 1e-9,
  nsd_2: 1e-7,
  hd: 1e-4,
  hd95_max: 1e-4,
  hd95_pooled: 1e-4,
  hd95_surfel: 1e-4,
  assd: 1e-4,
};

async function expectScores(page: Page, expectedFile: string): Promise<void> {
  const [found, expected] = [rowsOf(await perCaseCsv(page)), rowsOf(readFileSync(data(expectedFile), "utf8"))];
  expect(found).toHaveLength(expected.length);
  const wrong = expected.flatMap((row) => {
    const ours = found.find(({ id, structure }) => structure === row.structure && id === (row.id ?? id));
    if (ours?.status !== row.status) return [`${row.id} ${row.structure} status`];
    const isClose = (name: string, tolerance: number): boolean =>
      Math.abs(parseFloat(ours?.[name.replace("_2", "")] ?? "") - parseFloat(row[name] ?? "")) <= tolerance;
    const names = Object.entries(tolerances).filter(
      ([name, tolerance]) => row.status === "ok" && !isClose(name, tolerance),
    );
    return names.map(([name]) => `${row.id} ${row.structure} ${name}`);
  });
  expect(wrong).toEqual([]);
}

test.beforeEach(({ page }) => openPage(page));

test("Drishti-GS", async ({ page }) => {
  await score(page, [data("drishti/truth"), data("drishti/posal")]);
  await expectScores(page, "drishti/expected.csv");
});

test("Drishti-GS as its authors ship it", async ({ page }) => {
  await dropFiles(page, [data("drishti/as-published")]);
  await expect(page.getByLabel("Threshold of truth")).toHaveValue("255");
  const values = page.getByRole("group", { name: "Values of the structure in truth" });
  await expect(values.locator("label:has(:checked)")).toHaveText(["255"]);
  await page.getByLabel("Threshold of truth").fill("191");
  await page.keyboard.press("Enter");
  await expect(values.locator("label:has(:checked)")).toHaveText(["191", "255"]);
  await page.getByLabel("Threshold of truth").fill("255");
  await page.keyboard.press("Enter");
  await expect(values.locator("label:has(:checked)")).toHaveText(["255"]);
  await scoreButton(page).click();
  await expect(resultsHeading(page)).toBeVisible();
  const rows = rowsOf(await perCaseCsv(page));
  const mean = (name: string): string =>
    (rows.filter(({ structure }) => structure === name).reduce((sum, { dice }) => sum + Number(dice), 0) / 51).toFixed(
      5,
    );
  expect([mean("cup"), mean("disc")]).toEqual(["0.85823", "0.96528"]);
});

test("PAPILA, with its missed cups by gender", async ({ page }) => {
  await score(
    page,
    ["model-a", "model-b", "cases.csv", "photos"].map((name) => data(`papila/${name}`)),
  );
  await expectScores(page, "papila/expected.csv");
  const gender = await detail(page, "Gender");
  await gender.getByText("Counts, tests").click();
  const counts = gender.getByRole("table", { name: "Dice by gender", exact: true });
  await expect(counts.getByRole("columnheader").nth(-3)).toHaveText("Missed");
  for (const group of ["Female", "Male"]) {
    const cupRow = counts
      .getByRole("row")
      .filter({ has: page.getByText(group, { exact: true }) })
      .first();
    await expect(cupRow.getByRole("cell").nth(-3)).toHaveText("6");
  }
});

test("a spine volume with 14 labels", async ({ page }) => {
  await score(page, [data("spine/ref.nii.gz"), data("spine/pred.nii.gz")]);
  await expectScores(page, "spine/expected.csv");
  const scores = rowsOf(await perCaseCsv(page)).sort((a, b) => Number(a.dice) - Number(b.dice));
  await page.getByTitle("Show the cases").first().click();
  // The first number is the mean over structures, which opens the worst of them.
  await expect(page.getByRole("dialog").getByRole("img")).toHaveAccessibleName(
    new RegExp(`^${scores[0]?.structure} of`),
  );
  await page.keyboard.press("Escape");
  await (await detail(page, "All cases")).getByTitle("Show the cases").first().click();
  const slice = page.getByRole("slider", { name: "Slice" });
  const worst = Number(await slice.inputValue());
  await page.keyboard.press("ArrowUp");
  await expect(slice).toHaveValue(String(worst + 1));
});
