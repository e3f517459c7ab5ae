import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { downloaded, expect, expectAccessible, openPage, segfair, test } from "./fixtures.ts";
import { detail, detailButtons, exportButton, finished, save, section } from "./results.ts";
import { dropFiles } from "./scoring.ts";

/** 40 cases of 20 patients, whose numbers start at 1 at every site. The mean is `dice`. */
function site(folder: string, method: string, dice: number, ids = folder, structure = "cup"): string {
  const row = (index: number) => [method, ids + index, 1 + (index >> 1), structure, dice + (index % 2 ? 0.02 : -0.02)];
  const rows = Array.from({ length: 40 }, (_, index) => row(index).join());
  return save(`${folder}/segfair-per-case.csv`, ["method,id,patient,structure,dice", ...rows].join("\n"));
}

const answers = (page: Page) => page.getByRole("group", { name: "Answers" }).getByRole("button");

async function expectPooled(page: Page, cases: number, patients: number, dice: string): Promise<void> {
  await expect(page.locator(".results-heading")).toContainText(`${cases} cases from ${patients} patients`);
  await finished(page);
  await expect((await detail(page, "All cases")).locator("tbody tr")).toHaveCount(1);
  await expect(section(page, "All cases").locator("tbody")).toContainText(dice);
}

for (const together of [false, true]) {
  test(`two sites' files of one name are pooled after one question, ${together ? "together" : "in turn"}`, async ({
    page,
  }) => {
    const [north, south] = [site("north", "unet", 0.9), site("south", "predictions", 0.8)];
    await openPage(page);
    if (!together) {
      await dropFiles(page, [north]);
      await expectPooled(page, 40, 20, "0.9000");
    }
    await dropFiles(page, together ? [north, south] : [south]);
    await expect(answers(page)).toHaveText([/^Yes, (predictions is unet|unet is predictions)$/]);
    await expectAccessible(page);
    await answers(page).click();
    await expectPooled(page, 80, 40, "0.8500");
  });
}

test("the same file again changes nothing, and a corrected one replaces it only when told to", async ({ page }) => {
  const first = site("north", "unet", 0.9);
  await openPage(page);
  for (let round = 0; round < 2; round++) {
    await dropFiles(page, [first]);
    await expect(page.getByRole("heading", { name: "Scores by group" })).toBeVisible();
    await expectPooled(page, 40, 20, "0.9000");
  }
  await dropFiles(page, [site("corrected", "unet", 0.7, "north")]);
  await expect(answers(page)).toHaveText(["Each table is a site"]);
  await page.getByRole("button", { name: "Use it in place of the earlier one" }).click();
  await expectPooled(page, 40, 20, "0.7000");
});

test("sites that reuse ids and name a structure differently are merged, renamed and given a case table", async ({
  page,
}) => {
  await openPage(page);
  await dropFiles(page, [site("north", "unet", 0.9, "eye")]);
  await finished(page);
  await dropFiles(page, [site("south", "unet", 0.8, "eye", "excavation")]);
  await page.getByRole("checkbox", { name: "Each score table is a site" }).check();
  await expect(answers(page)).toHaveText(["Yes, excavation is cup", "No, they are different"]);
  await answers(page).first().click();
  await expectPooled(page, 80, 40, "0.8500");
  for (const [index, name] of ["North", "South"].entries()) {
    await page.getByLabel("Name of the site in").nth(index).fill(name);
    await page.keyboard.press("Enter");
    await expect((await detail(page, "Site")).getByRole("columnheader", { name })).toBeVisible();
  }

  const rows = ["North", "South"].flatMap((name) =>
    Array.from({ length: 40 }, (_, index) => `eye${index},${name},${name === "North" && index < 20 ? "F" : "M"}`),
  );
  await dropFiles(page, [save("cases.csv", ["id,site,sex", ...rows].join("\n"))]);
  await expect((await detail(page, "Sex")).getByRole("columnheader", { name: "M n = 60" })).toBeVisible();
  // 20 cases at 0.9 and 40 at 0.8.
  await expect(section(page, "Sex").locator("tbody").first()).toContainText("0.8333");

  await page.getByRole("checkbox", { name: "cases.csv" }).uncheck();
  await page.getByRole("checkbox", { name: "segfair-per-case (2).csv" }).uncheck();
  await expectPooled(page, 40, 20, "0.9000");
});

test("saved settings replay the answers, and another tool's results are no attributes", async ({ page }) => {
  const table = (method: string, first: number) => {
    const rows = Array.from({ length: 30 }, (_, row) => [
      method,
      `c${first + row}`,
      0.8,
      row / 7,
      0.9 + row / 400,
      row / 3,
      "FM"[row % 2],
    ]);
    return save(`${method}.csv`, ["method,id,dice,ASD,Specificity,inference_time,sex", ...rows].join("\n"));
  };
  const tables = [table("a", 0), table("b", 30)];
  await openPage(page);
  await dropFiles(page, tables);
  await answers(page).click();
  await finished(page);
  await expect(detailButtons(page)).toHaveText(["sex", "site", "All cases"]);
  const shown = String(await downloaded(exportButton(page, "Markdown")));
  const settings = save("settings.json", await downloaded(page.getByRole("button", { name: "Save settings" })));
  segfair("compare", ...tables, "--settings", settings, "--export", test.info().outputPath("tables.md"));

  page.on("dialog", (dialog) => void dialog.accept());
  await page.getByRole("button", { name: "Start over" }).click();
  await dropFiles(page, [...tables, settings]);
  await finished(page);
  expect(String(await downloaded(exportButton(page, "Markdown")))).toBe(shown);
  expect(readFileSync(test.info().outputPath("tables.md"), "utf8").replaceAll(/\S+\.csv/g, "")).toBe(
    shown.replaceAll(/\S+\.csv/g, ""),
  );
});
