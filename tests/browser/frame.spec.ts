import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Locator, Page } from "@playwright/test";
import { examples } from "./examples.ts";
import { expect, openPage, test } from "./fixtures.ts";
import { pageFile } from "./page.ts";
import { exampleCohort, score } from "./scoring.ts";

const viewLink = (page: Page, name: string): Locator => page.getByRole("navigation").getByRole("link", { name });

test("every example runs offline on a phone's screen, and outlasts the other views", async ({ page, context }) => {
  await context.setOffline(true);
  await page.setViewportSize({ width: 360, height: 740 });
  await openPage(page);
  const tops = await Promise.all(examples.map(async ({ view }) => (await viewLink(page, view).boundingBox())?.y));
  expect(new Set(tops).size).toBe(1);
  for (const { view, button: name, finished } of examples) {
    await viewLink(page, view).click();
    await expect(page).toHaveTitle(`${view} · segfair`);
    await page.getByRole("button", { name, exact: true }).click();
    for (const text of finished) await expect(page.getByText(text).first()).toBeVisible();
  }
  for (const { view, finished } of examples) {
    await viewLink(page, view).click();
    for (const text of finished) await expect(page.getByText(text).first()).toBeVisible();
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

test("the page is at most 5 MB gzipped", () => {
  expect(gzipSync(readFileSync(pageFile)).length).toBeLessThanOrEqual(5e6);
});
