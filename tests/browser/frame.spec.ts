import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Locator, Page } from "@playwright/test";
import { expect, openPage, test } from "./fixtures.ts";
import { pageFile } from "./page.ts";
import { exampleCohort, score } from "./scoring.ts";

const viewLink = (page: Page, name: string): Locator => page.getByRole("navigation").getByRole("link", { name });

/** The view, the button that starts its example, and text that only a finished one shows. */
const examples = [
  ["Score masks", "Try the example", "There is a gap by site"],
  ["Check a table", "Try the FairDiff paper’s tables", "360 of 360 scores checked"],
  ["Synthesis quality", "Try an example", "Both sets on a plane"],
  ["Generate", "Generate", "24 masks from"],
] as const;

test("every example runs offline on a phone's screen, and outlasts the other views", async ({ page, context }) => {
  await context.setOffline(true);
  await page.setViewportSize({ width: 360, height: 740 });
  await openPage(page);
  const tops = await Promise.all(examples.map(async ([view]) => (await viewLink(page, view).boundingBox())?.y));
  expect(new Set(tops).size).toBe(1);
  for (const [view, name, finished] of examples) {
    await viewLink(page, view).click();
    await expect(page).toHaveTitle(`${view} · segfair`);
    await page.getByRole("button", { name, exact: true }).click();
    await expect(page.getByText(finished).first()).toBeVisible();
  }
  for (const [view, , finished] of examples) {
    await viewLink(page, view).click();
    await expect(page.getByText(finished).first()).toBeVisible();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(360);
  }

  await page.getByRole("button", { name: "Send to quality" }).click();
  await expect(page.getByRole("heading", { name: "Are the generated images like" })).toBeInViewport();
});

test("the note on hidden files can be dismissed, and stays out of other views", async ({ page }) => {
  const folders = ["truth", "baseline"].map(exampleCohort(2));
  const note = page.getByText("whose names Windows forbids");
  page.on("dialog", (dialog) => void dialog.accept());
  await openPage(page);
  await score(page, folders);
  await note.getByRole("button", { name: "Dismiss" }).click();
  await expect(note).toBeHidden();
  await page.getByRole("button", { name: "Start over" }).click();
  await score(page, folders);
  await expect(note).toBeVisible();
  await viewLink(page, "Generate").click();
  await expect(note).toBeHidden();
});

test("the page is at most 3 MB gzipped", () => {
  expect(gzipSync(readFileSync(pageFile)).length).toBeLessThanOrEqual(3e6);
});
