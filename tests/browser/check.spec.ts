import { readFileSync, writeFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { data, downloaded, drop, expect, expectAccessible, openPage, test } from "./fixtures.ts";
import { perCaseCsv, rowsOf } from "./scoring.ts";

const paperSummary = "18 findings (11 bold, 6 overall-range and 1 group-share); 360 of 360 scores checked.";
const summary = (page: Page): Locator => page.getByRole("status");
const findings = (page: Page): Locator => page.getByRole("list", { name: "Findings" }).getByRole("listitem");

async function paste(page: Page, text: string): Promise<void> {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.getByLabel("Table to check").press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
}

test.use({ permissions: ["clipboard-read", "clipboard-write"] });
test.beforeEach(({ page }) => openPage(page, "check"));

test("the example is cited, marked, charted and ready for a review", async ({ page }) => {
  await expectAccessible(page);
  await page.getByRole("button", { name: "Try the FairDiff paper’s tables" }).click();
  await expect(summary(page)).toContainText(paperSummary);
  await expect(page.getByText("a finding may be the transcription’s and not")).toContainText("arXiv:2407.06250");
  await expect(findings(page)).toHaveCount(18);
  await expect(
    page
      .getByRole("img", { name: /^Dice of each group/ })
      .locator("svg:last-of-type")
      .first(),
  ).toBeVisible();

  const table = page.getByRole("region", { name: "Table 3" });
  await expect(table.locator("td.finding b")).toHaveText(["0.8518"]);
  await table.getByText("Arithmetic and assumptions").focus();
  await expect(table.locator("td.compared")).toHaveText(["0.8530"]);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Copy the text" }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain("- Table 4: Overall implies");
  const saved = await downloaded(page.getByRole("button", { name: "Save the report as JSON" }));
  expect(JSON.parse(saved.toString())).toMatchObject({ es_formula: "sd", verdict: "findings" });
});

test("the supplement, pasted whole, gives the same findings", async ({ page }) => {
  await paste(page, readFileSync(data("../paper/fairdiff-supplement.md"), "utf8"));
  await expect(summary(page)).toContainText(`${paperSummary} The equity-scaled scores follow the formula sd.`);
});

test("a table copied from a web page keeps its spans and its bold", async ({ page, context }) => {
  const article = await context.newPage();
  await article.setContent(`<style>.best { font-weight: bold }</style><table>
    <tr><th rowspan=2>Method<th colspan=2>Male<th colspan=2>Female<tr><th>DSC<th>Jaccard<th>DSC<th>Jaccard
    <tr><td>U-Net<td>86.1<td>77.1<td class=best>87.4<td>78.5<tr><td>Ours<td class=best>85.9<td>76.8<td>87.0<td>78.1</table>`);
  await article.keyboard.press("ControlOrMeta+a");
  await article.keyboard.press("ControlOrMeta+c");
  await page.bringToFront();
  await page.getByLabel("Table to check").press("ControlOrMeta+v");
  await expect(findings(page)).toHaveText([/Ours: Male Dice 85.9 is bold, but U-Net has a higher one, 86.1/]);
  await expect(summary(page)).toContainText("8 of 8 scores checked");
});

test("a table that was not understood says so, and can be corrected", async ({ page }) => {
  await paste(page, "Method\tAlpha\tBeta\n<img src=x>A &lt;i&gt;\t0.81\t0.90");
  await expect(summary(page)).toContainText("This is not a pass");
  await page.getByRole("button", { name: "Correct cells and roles" }).click();
  for (const [column, metric] of [
    [2, "Dice"],
    [3, "IoU"],
  ] as const) {
    await page.getByLabel(`Column ${column} holds`).selectOption("Scores");
    await page.getByLabel(`Metric of column ${column}`).pressSequentially(metric);
  }
  await expect(findings(page)).toHaveText([/A <i>: IoU 0.90 cannot be reconciled with Dice 0.81/]);
  await expectAccessible(page);
  await page.getByLabel("Row 2, column 3", { exact: true }).fill("0.70");
  await expect(summary(page)).toContainText("No findings; 2 of 2 scores checked.");

  await paste(page, "Method Dice IoU\nA 0.81 0.90");
  await expect(page.getByRole("group", { name: "Table 1 as it was read" })).toContainText("0.90");
});

test("group sizes can explain an overall below its groups", async ({ page }) => {
  await paste(page, "Group Dice\nOverall 0.8000\nMale 0.8100\nFemale 0.8300");
  await expect(findings(page)).toHaveText([/lies below every group/]);
  await page.getByText("Group sizes, if").click();
  for (const [label, count] of Object.entries({ Male: "50", Female: "50", "In no group": "10" })) {
    await page.getByLabel(label, { exact: true }).fill(count);
  }
  await expect(summary(page)).toContainText("No findings");
});

test("a table is compared with the cohort scored in the page", async ({ page }) => {
  await page.getByRole("link", { name: "Score masks" }).click();
  await page.getByRole("button", { name: "Try the example" }).click();
  await expect(page.getByText("Synthetic data", { exact: true })).toBeVisible();
  const cups = rowsOf(await perCaseCsv(page)).filter((row) => row.method === "baseline" && row.structure === "cup");
  const mean = (metric: string): number => cups.reduce((sum, row) => sum + Number(row[metric]), 0) / cups.length;

  await page.getByRole("link", { name: "Check a table" }).click();
  const ours = `Ours ${mean("dice").toFixed(4)} ${(mean("iou") + 0.01).toFixed(4)}`;
  await paste(page, `Table 1. The optic cup\nMethod Dice IoU\nU-Net 0.8000 0.7000\n${ours}`);
  await page.getByLabel(/Compare with the \d+ synthetic cases/).check();
  await expect(page.getByText("The scored cohort has nothing of the same name for 4 scores")).toBeVisible();
  await page.getByLabel("Rows for baseline").selectOption({ label: "Ours" });
  await expect(findings(page)).toHaveText([/Ours: 1 cell cannot be reconciled with the scored cohort. IoU is printed/]);
  await expect(page.getByText("reproduces 1 of 2 matching cells, with empty masks penalised")).toBeVisible();
  await expect(page.locator("td.finding .difference")).toHaveText(/\+0\.0(099|100)\d$/);
  await expectAccessible(page);
});

test("a dropped file is read, and one without a table is named", async ({ page }, info) => {
  const [table, letter] = [info.outputPath("table.tex"), info.outputPath("letter.txt")];
  writeFileSync(table, String.raw`Method & Dice & IoU \\ A & 0.9061 & 0.9082 \\`);
  writeFileSync(letter, "Dear editor");
  const zone = page.getByRole("group", { name: "Files with tables" });
  await drop(zone, [table]);
  await expect(summary(page)).toContainText("1 finding (1 dice-iou)");
  await drop(zone, [letter]);
  await expect(page.getByRole("alert")).toContainText("letter.txt: no table of numbers was found");
  await expect(findings(page)).toHaveCount(0);
});

test("the example fits a phone, in the dark", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.getByRole("button", { name: "Try the FairDiff paper’s tables" }).click();
  await expect(findings(page)).toHaveCount(18);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await expectAccessible(page);
});

test("the example's tables fit a small laptop, and a saved chart has its legend", async ({ page }) => {
  await page.setViewportSize({ width: 1100, height: 740 });
  await page.getByRole("button", { name: "Try the FairDiff paper’s tables" }).click();
  await expect(findings(page)).toHaveCount(18);
  for (const number of [1, 2, 3, 4]) {
    const table = page.getByRole("group", { name: `Table ${number} as it was read` });
    await table.scrollIntoViewIfNeeded();
    expect(await table.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
  }
  const chart = await downloaded(page.getByRole("button", { name: /Save as SVG.*Table 1/ }));
  expect(String(chart)).toMatch(/>Asian<.*>Black<.*>White</);
});
