import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import type { Analysis } from "segfair";
import { downloaded, drop, expect, expectAccessible, openPage, segfair, test } from "./fixtures.ts";
import { detail, detailButtons, exportButton, finished, save, section, shared } from "./results.ts";
import { scoreTable } from "./score-table.ts";

const cohort = scoreTable({ cases: 400, methods: 2, structures: ["cup", "rim"], seed: 7 });

async function show(page: Page, file = save("scores.csv", cohort), workers?: number): Promise<string> {
  await openPage(page, "score", workers);
  await drop(page.locator(".drop-zone").first(), [file]);
  await finished(page);
  return file;
}

/** The first method's cup rows of one race, worst first. */
function cupsOf(race: string): { id: string; dice: number }[] {
  const rows = cohort.split("\n").map((line) => line.split(","));
  return rows
    .filter((row) => row[0] === "model 1" && row[2] === "cup" && row.includes(race))
    .map((row) => ({ id: row[1] ?? "", dice: Number(row[4]) }))
    .sort((a, b) => a.dice - b.dice);
}

test("shows the paper's table, with the planted gap and no other", async ({ page }) => {
  await show(page);
  const [race, black] = [section(page, "Race"), cupsOf("Black")];
  await expect(race.locator(".verdict")).toContainText(/There is a gap by race: .* worse for “Black”/);
  await expect((await detail(page, "Gender")).locator(".verdict")).toContainText("No gap found");
  await detail(page, "Race");
  await expect(race.getByRole("columnheader", { name: `Black n = ${black.length} Dice↑` })).toBeVisible();
  const mean = black.reduce((sum, { dice }) => sum + dice, 0) / black.length;
  await expect(race.locator("td.worst").first()).toContainText(new RegExp(`^${mean.toFixed(4)}0\\.\\d+–0\\.\\d+$`));
  await expect(race).toContainText("the worst group got better");
  for (const summary of await page.locator(".results summary").all()) await summary.click();
  await expect(page.getByText(/^Equity formula: changes \d+ results/)).toBeVisible();
  await expect(page.locator(".case-list tbody tr").first()).toBeVisible();
  await expectAccessible(page);
});

test("gives the command line's numbers with any number of workers", async ({ page }) => {
  const file = save("scores.csv", cohort);
  const printed = JSON.parse(segfair("compare", file, "--json")) as Analysis;
  const tables = [];
  for (const workers of [1, 3]) {
    await show(page, file, workers);
    tables.push(await page.locator(".attribute table").allInnerTexts());
    const saved = JSON.parse(String(await downloaded(exportButton(page, "JSON")))) as Analysis;
    expect([saved.overall, saved.attributes]).toEqual([printed.overall, printed.attributes]);
  }
  expect(tables[1]).toEqual(tables[0]);
  const { low = NaN, high = NaN } = printed.attributes[0]?.scores[0]?.groups[0]?.mean?.interval ?? {};
  expect(tables[0]?.[0]).toContain(
    `${(Math.floor(low * 1000) / 1000).toFixed(3)}–${(Math.ceil(high * 1000) / 1000).toFixed(3)}`,
  );
});

test("regroups, bins, intersects and switches conventions", async ({ page }) => {
  await show(page);
  await page.getByRole("checkbox", { name: "language" }).uncheck();
  await expect(detailButtons(page)).toHaveText(["race", "gender", "age", "All cases"]);
  await detail(page, "Age");
  await page.getByText("Split, merge or intersect groups").click();
  await page.getByLabel("Split age at").fill("45, 65");
  await page.keyboard.press("Enter");
  await expect(section(page, "Age").getByRole("columnheader", { name: "45 to 64" })).toHaveCount(2);
  await expect(page.getByLabel("Split age at")).toBeFocused();
  await page.getByRole("button", { name: "Intersect", exact: true }).click();
  await expect(section(page, "Race × gender").getByRole("columnheader", { name: "Black, Female" })).toHaveCount(2);

  const scaled = (await detail(page, "Race")).locator("tbody button").first();
  const bySd = Number(await scaled.innerText());
  await page.getByText("Metrics, patients and conventions").click();
  await page.getByLabel("Equity formula").selectOption("Sum of differences (FairSeg)");
  await expect.poll(async () => Number(await scaled.innerText())).toBeLessThan(bySd);
  await page.getByRole("checkbox", { name: "HD95" }).check();
  await page.getByLabel("HD95 variant").selectOption("Surfel (DeepMind)");
  await expect(section(page, "Race")).toContainText("HD95: surfel.");

  await page.getByLabel("Resamples").fill("7");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("7 resamples are out of range");
  await page.getByRole("button", { name: "Keep the tables as they are" }).click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(page.getByLabel("Resamples")).toHaveValue("2000");
});

test("opens the cases behind a cell or a point, by mouse and keyboard", async ({ page }) => {
  await show(page);
  const [race, viewer] = [section(page, "Race"), page.getByRole("dialog")];
  async function expectOpened(title: string, id = ""): Promise<void> {
    await expect(viewer).toContainText(title);
    await expect(viewer).toContainText(id);
    await page.keyboard.press("Escape");
    await expect(viewer).toBeHidden();
  }
  await race.locator("td.worst button").first().click();
  await expectOpened("Cup Dice of model 1, race Black", cupsOf("Black")[0]?.id);
  await race.locator("td.worst button").first().press("ArrowLeft");
  await page.keyboard.press("Enter");
  await expectOpened("Cup Dice of model 1, race Asian", cupsOf("Asian")[0]?.id);
  await race.locator("[data-target='2']").first().click();
  await expectOpened("Cup Dice of model 1, race White", cupsOf("White")[0]?.id);
  await race.locator(".point-stepper").first().press("ArrowRight");
  await page.keyboard.press("Enter");
  await expectOpened("Cup Dice of model 1, race Black");

  await race.locator("td.worst button").first().click();
  await viewer.getByRole("button", { name: "Close" }).click();
  await expect(race.locator("td.worst button").first()).toBeFocused();
});

test("draws and saves every chart, without case ids", async ({ page }) => {
  await show(page);
  const race = section(page, "Race");
  for (const [name, points] of [
    ["Per-case scores", 400],
    ["Accuracy against gap", 2],
    ["Score against size", 400],
    ["Vertical cup-to-disc ratio", 400],
    ["Group means", 6],
  ] as const) {
    await race.getByRole("combobox", { name: "Chart" }).selectOption(name);
    await expect(
      race.getByRole("img", { name: new RegExp(`^${name}: cup .*by race$`) }).locator("[data-target]"),
    ).toHaveCount(points);
    const saved = String(await downloaded(race.getByRole("button", { name: `Save as SVG: ${name}: cup` })));
    expect([saved.includes("<circle"), /eye\d/.test(saved)]).toEqual([true, false]);
  }
  const named = page.waitForEvent("download");
  const saved = String(await downloaded(race.getByRole("button", { name: "Save as SVG" }).first()));
  expect(saved).toMatch(/model 2.*>Group means: cup Dice by race</s);
  expect((await named).suggestedFilename()).toBe("segfair-group-means-cup-dice-by-race.svg");
  expect((await downloaded(race.getByRole("button", { name: "Save as PNG" }).first())).toString("latin1", 1, 4)).toBe(
    "PNG",
  );
});

test("saves what the command line saves, and keeps names as text", async ({ page }) => {
  const name = "<img src=x onerror=alert(1)>";
  const file = await show(page, save("scores.csv", cohort.replaceAll("Asian", name)));
  await expect(section(page, "Race").getByRole("columnheader", { name }).first()).toBeVisible();
  const buttons = {
    "Per-case scores": "cases.csv",
    CSV: "t.csv",
    LaTeX: "t.tex",
    Markdown: "t.md",
    "Forest plot": "t.svg",
    "Paper table": "paper.tex",
    "Shareable report": "t.html",
  };
  const flags = Object.values(buttons).flatMap((own) => [
    { "cases.csv": "--per-case", "paper.tex": "--paper-table" }[own] ?? "--export",
    test.info().outputPath(own),
  ]);
  segfair("compare", file, ...flags);
  for (const [button, own] of Object.entries(buttons)) {
    const saved = own === "t.html" ? await shared(page) : String(await downloaded(exportButton(page, button)));
    expect(saved).toBe(readFileSync(test.info().outputPath(own), "utf8"));
  }
  await page.goto(`file://${test.info().outputPath("t.html")}`);
  await expect(page.getByRole("columnheader", { name }).first()).toBeVisible();
  await expect(page.locator("body")).not.toContainText(/eye\d|scores\.csv/);
  await expectAccessible(page);
});

test("scrolls and sorts the per-case list", async ({ page }) => {
  await show(page);
  await page.getByText("All 1,600 per-case scores").click();
  const list = page.getByRole("group", { name: "Per-case scores" });
  await list.getByRole("button", { name: "Dice" }).click();
  const dice = cohort
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => Number(line.split(",")[4]));
  await expect(list.locator("tbody tr").first()).toContainText(Math.min(...dice).toFixed(4));
  await list.focus();
  await page.keyboard.press("End");
  await expect(list.locator("[aria-rowindex='1601']")).toContainText(Math.max(...dice).toFixed(4));
  await expect(list.locator("tbody tr")).toHaveCount(14);
});

test("a download has the bins that were just typed, and waits while they are unclear", async ({ page }) => {
  await show(page);
  await page.getByText("Split, merge or intersect groups").click();
  const edges = page.getByLabel("Split age at");
  await edges.fill("41 62.5");
  expect(String(await downloaded(exportButton(page, "Markdown")))).toContain("41 to under 62.5");
  const downloads: string[] = [];
  page.on("download", (download) => downloads.push(download.suggestedFilename()));
  for (const unclear of ["62,5", "50 62,5", "60 40", "old"]) {
    await edges.fill(unclear);
    await exportButton(page, "CSV").click();
    await expect(edges).toBeFocused();
    await expect(page.locator("input:invalid")).toHaveCount(1);
  }
  await edges.fill("40,50,60");
  expect(String(await downloaded(exportButton(page, "Markdown")))).toContain("50 to 59");
  expect(downloads).toEqual(["segfair-tables.md"]);
});

test("a tiny group is named and the large ones are compared, and groups can be merged or left out", async ({
  page,
}) => {
  await show(page, save("scores.csv", cohort.replaceAll(/(,eye[012],.*,px,)\w+/g, "$1Pacific")));
  const race = section(page, "Race");
  await expect(race.locator(".remark")).toContainText(
    /narrowed as the worst group got better.*too few patients: “Pacific”/,
  );

  await page.getByText("Split, merge or intersect groups").click();
  const groups = page.getByRole("group", { name: "Groups of race" });
  for (const name of ["Asian", "Pacific"]) await groups.getByRole("checkbox", { name }).check();
  await groups.getByRole("button", { name: "Merge" }).click();
  const count = cupsOf("Asian").filter(({ id }) => !/^eye[012]$/.test(id)).length + 3;
  await expect(race.getByRole("columnheader", { name: `Asian + Pacific n = ${count} Dice` })).toBeVisible();
  await groups.getByRole("button", { name: "Undo" }).click();
  await groups.getByRole("checkbox", { name: "Black" }).check();
  await groups.getByRole("button", { name: "Leave out" }).click();
  await expect(race).toContainText("Left out by choice, and counted in Overall only: “Black”");
  await expect(race.getByRole("columnheader", { name: "Black" })).toHaveCount(0);
  await expectAccessible(page);
});

test("headings count the cases in a mean, the methods name only given metrics, and failure is no fairness", async ({
  page,
}) => {
  const rows = Array.from(
    { length: 60 },
    (_, row) => `c${row},${row < 4 ? "absent," : "missed,0"},${row % 2 ? "F" : "M"}`,
  );
  await show(page, save("scores.csv", ["id,status,dice,sex", ...rows].join("\n")));
  await expect(section(page, "Sex").getByRole("columnheader", { name: "F n = 28" })).toBeVisible();
  await expect(section(page, "Sex").locator(".verdict")).toContainText("every group fails");
  await page.getByText("Methods, in a paragraph").click();
  await expect(page.locator(".methods-paragraph")).toContainText("overlap 0");
  await expect(page.locator(".methods-paragraph")).not.toContainText("HD95");
});
