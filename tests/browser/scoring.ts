// Steps that the tests of the score view share.
import type { Locator, Page } from "@playwright/test";
import { downloaded, drop, expect, segfair, test } from "./fixtures.ts";

export const scoreButton = (page: Page): Locator => page.getByRole("button", { name: /score [\d,]+ cases?$/i });
export const resultsHeading = (page: Page): Locator => page.getByRole("heading", { name: "Scores by group" });

export function dropFiles(page: Page, paths: string[]): Promise<void> {
  return drop(page.locator(".drop-zone").first(), paths);
}

/** Drops files, and confirms whatever is proposed. */
export async function score(page: Page, paths: string[]): Promise<void> {
  await dropFiles(page, paths);
  await expect(scoreButton(page).or(resultsHeading(page))).toBeVisible();
  if (await scoreButton(page).isVisible()) await scoreButton(page).click();
  await expect(resultsHeading(page)).toBeVisible({ timeout: 120_000 });
}

export async function perCaseCsv(page: Page): Promise<string> {
  return String(await downloaded(page.getByRole("button", { name: "Per-case scores", exact: true })));
}

/** The columns before the first quoted cell, which are all that the tests compare. */
export function rowsOf(csv: string): Record<string, string>[] {
  const [header = [], ...rows] = csv
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(header.map((name, column) => [name, row[column] ?? ""])));
}

/** Method, id, structure, status and the six measures after them. */
export const scoresOf = (csv: string): string[] => rowsOf(csv).map((row) => Object.values(row).slice(0, 10).join());

/** Writes a synthetic cohort, and gives a function from names to paths in it. */
export function exampleCohort(count: number): (name: string) => string {
  segfair("example", "--out", test.info().outputPath("cohort"), "--count", String(count));
  return (name) => test.info().outputPath("cohort", name);
}
