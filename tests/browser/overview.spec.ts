import { writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import type { AnalysisReport } from "segfair";
import { downloaded, expect, expectAccessible, openPage, segfair, test } from "./fixtures.ts";
import { detail, detailButtons, exportButton, findings, finished, save, section } from "./results.ts";
import { scoreTable, type TableShape } from "./score-table.ts";
import { dropFiles } from "./scoring.ts";

const usual = { cases: 400, methods: 2, structures: ["cup", "rim"], seed: 7 };

async function show(page: Page, shape: TableShape): Promise<string> {
  const file = save("scores.csv", scoreTable(shape));
  await openPage(page);
  await dropFiles(page, [file]);
  await finished(page);
  return file;
}

test("one gap among many organs is on the first screen, and the map opens it", async ({ page }) => {
  const structures = Array.from({ length: 60 }, (_, organ) => `organ_${organ}`);
  await show(page, { ...usual, cases: 300, structures, withGap: "organ_41" });
  await page.evaluate("scrollTo(0, 0)");
  await expect(findings(page).first()).toContainText("There is a gap by race: organ_41 Dice is worse for “Black”");
  await expect(findings(page).first()).toBeInViewport({ ratio: 1 });
  await expect(section(page, "Overview").getByRole("columnheader", { name: "Mean over structures" })).toBeVisible();
  const row = page.locator(".gap-map tbody tr").first();
  await expect(row.getByRole("rowheader")).toHaveText("Organ_41");
  expect(await page.evaluate<number>("document.body.scrollHeight")).toBeLessThan(2500);

  const race = section(page, "Race");
  await race.getByRole("button", { name: "Show all 60 structures" }).click();
  await expect(race.getByRole("rowheader")).toHaveCount(60);
  await race.locator(".scroll").hover();
  await page.mouse.wheel(0, 100_000);
  await expect(race.getByRole("rowheader").last()).toBeInViewport();
  await expect(race.getByRole("columnheader", { name: "Black" }).first()).toBeInViewport();
  await detail(page, "Age");
  await row.locator(".found button").click();
  await expect(race.getByRole("rowheader")).toHaveText(["Organ_41"]);
  await expect(race.locator(".verdict")).toBeInViewport();
  await page.getByLabel("Find a structure").fill("N 5");
  await expect(race.getByRole("rowheader")).toHaveCount(11);
  await page.getByLabel("Find a structure").fill("heart");
  await expect(race).toContainText("No structure’s name holds “heart”");
  await page.getByLabel("Find a structure").fill("");
  await page.getByRole("checkbox", { name: "Mean over structures" }).check();
  await expect(race.getByRole("rowheader").first()).toHaveText("Mean over structures");
});

test("a wide table starts with a few attributes, and the rest can be found", async ({ page }) => {
  await show(page, { ...usual, idleColumns: 296 });
  await expect(detailButtons(page)).toHaveCount(9);
  await expect(section(page, "Overview")).toContainText("Not compared: item 5, ");
  await page.getByLabel("Group by: find a column").fill("M 277");
  await page.getByRole("checkbox", { name: "item 277" }).check();
  await expect(section(page, "Item 277").locator(".verdict")).toContainText("by item 277");
});

test("adjusts, searches and judges as the command line does, and the settings replay it", async ({ page }) => {
  const file = await show(page, usual);
  await page.getByRole("button", { name: "Is it just size?" }).click();
  await expect(findings(page).first()).toContainText(/At equal structure size, this gap of .* so it remains/);
  await expect(
    page.getByRole("img", { name: "Raw and adjusted gap: cup Dice by race" }).locator("[data-target]"),
  ).toHaveCount(4);
  await page.getByRole("button", { name: "Adjust (1)" }).click();
  await page.getByRole("group", { name: "Hold equal" }).getByRole("checkbox", { name: "age", exact: true }).check();
  await page.getByRole("group", { name: "Group by" }).getByRole("checkbox", { name: "structure size" }).check();
  await expect(
    section(page, "Structure size").getByRole("columnheader", { name: "small n = 133" }).first(),
  ).toBeVisible();

  await page.getByRole("checkbox", { name: "Search for weak spots" }).check();
  const spot = findings(page).filter({ hasText: "Weak spot: for race “Black” (" });
  await spot.getByRole("button", { name: "See the cases" }).click();
  await expect(page.getByRole("dialog")).toContainText("Dice of model 1, race Black");
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Criteria" }).click();
  const form = page.getByRole("form", { name: "New criterion" });
  await form.getByLabel("Limit").fill("84");
  await form.getByRole("button", { name: "Add" }).click();
  await expect(page.getByRole("alert")).toContainText("Write 80% as 0.8");
  await form.getByLabel("Limit").fill("0.7");
  await page.keyboard.press("Enter");
  await expect(findings(page).first()).toContainText("Passed for model 1: Dice of at least 0.7 in every group.");
  await form.getByLabel("Criterion").selectOption("The gap is at most");
  await form.getByLabel("Limit").fill("0.02");
  await form.getByRole("button", { name: "Add" }).click();
  await expect(findings(page).first()).toContainText("Failed for model 1: a gap in Dice of at most 0.02.");
  await finished(page);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Remove: a gap" }).click();
  await expect(findings(page).first()).toContainText("Passed");

  const settings = test.info().outputPath("settings.json");
  writeFileSync(settings, await downloaded(page.getByRole("button", { name: "Save settings" })));
  const printed = JSON.parse(segfair("compare", file, "--settings", settings, "--json")) as AnalysisReport;
  expect([printed.criteria.length, printed.weak_spots.length > 0, printed.attributes[0]?.adjusted_for]).toEqual([
    2,
    true,
    ["structure size", "age"],
  ]);
  expect(JSON.parse(String(await downloaded(exportButton(page, "JSON"))))).toEqual(printed);
});

test("an attribute that has not changed is not resampled again", async ({ page }) => {
  await page.addInitScript(`{
    const post = Worker.prototype.postMessage;
    window.resampled = [];
    Worker.prototype.postMessage = function (message, ...rest) {
      if (message.args?.[0] === "run") window.resampled.push(message.args[1][1].task.kind);
      post.call(this, message, ...rest);
    };
  }`);
  await show(page, usual);
  const newTasks = async (): Promise<string[]> => (await finished(page), page.evaluate("resampled.splice(0)"));
  expect(await newTasks()).toHaveLength(6);
  await page.getByRole("checkbox", { name: "gender" }).uncheck();
  await expect(detailButtons(page)).toHaveCount(4);
  await page.getByRole("checkbox", { name: "gender" }).check();
  await expect(detailButtons(page)).toHaveCount(5);
  expect(await newTasks()).toEqual([]);
  await page.getByRole("checkbox", { name: "structure size" }).check();
  await expect(detailButtons(page)).toHaveCount(6);
  expect(await newTasks()).toEqual(["intervals"]);
});
