// Drives the production build as a user would. The tests and the benchmarks share this.
import { readFile } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Locator, Page } from "@playwright/test";
import { projectRoot } from "../../scripts/shell.ts";

export const pageFile = path.join(projectRoot, "dist", "index.html");

/** Matches once every table has its intervals. */
export const finishedResults = ".results:has(.attribute):not(:has([aria-busy=true]))";

export async function openPage(
  page: Page,
  view = "score",
  workers?: number,
  url = pathToFileURL(pageFile).href,
): Promise<void> {
  await page.goto(`${url}${workers ? `?workers=${workers}` : ""}#${view}`);
}

/** Drags files and folders from the disk onto an element, through the browser's own drag and drop. */
export async function drop(target: Locator, paths: string[]): Promise<void> {
  await target.scrollIntoViewIfNeeded();
  const box = await target.boundingBox();
  if (!box) throw new Error("The drop target is not visible.");
  const session = await target.page().context().newCDPSession(target.page());
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: box.x + box.width / 2, y: box.y + box.height / 2, data });
  }
  await session.detach();
}

/** Clicks, and gives what the click downloads. */
export async function downloaded(button: Locator): Promise<Buffer> {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return readFile(await download.path());
}
