// Steps that the tests of the tables and their downloads share.
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { downloaded, expect, test } from "./fixtures.ts";
import { finishedResults } from "./page.ts";

/** Writes a file of the test's own, and gives its path. */
export function save(name: string, content: string | Buffer): string {
  const file = test.info().outputPath(name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

export const section = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });
export const exportButton = (page: Page, name: string): Locator =>
  page.getByRole("group", { name: "Download" }).getByRole("button", { name, exact: true });
export const sharingDialog = (page: Page): Locator => page.getByRole("dialog", { name: "Before you share" });

export const detailButtons = (page: Page): Locator => page.getByRole("group", { name: "Detail" }).getByRole("button");
export const findings = (page: Page): Locator => section(page, "Overview").getByRole("listitem");

export async function finished(page: Page): Promise<void> {
  await expect(page.locator(finishedResults)).toBeVisible();
}

/** Opens an attribute's detail. */
export async function detail(page: Page, name: string): Promise<Locator> {
  await detailButtons(page)
    .filter({ hasText: new RegExp(`^${name}$`, "i") })
    .click();
  await expect(section(page, name)).toBeVisible();
  return section(page, name);
}

/** Saves from the open dialog. */
export async function confirmSharing(page: Page): Promise<string> {
  return String(await downloaded(sharingDialog(page).getByRole("button", { name: "Save", exact: true })));
}

/** Saves a shareable file with the names as they are proposed. */
export async function shared(page: Page, button = "Shareable report"): Promise<string> {
  await exportButton(page, button).click();
  return confirmSharing(page);
}
