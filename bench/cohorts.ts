// Cohorts of masks on disk, and dropping them on the page.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import { drop } from "../tests/browser/page.ts";
import { runPeer, scratchFolder, seed } from "./harness.ts";

function extensionIn(folder: string): string {
  return /\..*/.exec(readdirSync(path.join(folder, "truth"))[0] ?? "")?.[0] ?? "";
}

/**
 * A folder with `truth`, `pred` and `cases.csv`. `kind` is one of make_masks.py's.
 * Drawing masks is slower than scoring them, so a long cohort repeats its first `distinctCount`.
 */
export function makeCohort(kind: string, count: number, distinctCount = 200): string {
  const folder = path.join(scratchFolder, `${kind}-${count}`);
  const madeCount = Math.min(count, distinctCount);
  runPeer("make_masks.py", [kind, String(madeCount), String(seed), folder]);
  const id = (index: number): string => `case_${String(index).padStart(6, "0")}`;
  const extension = extensionIn(folder);
  const table = path.join(folder, "cases.csv");
  const lines = readFileSync(table, "utf8").trim().split("\n");
  for (let index = madeCount; index < count; index++) {
    const [from, to] = [id(index % madeCount), id(index)];
    for (const side of ["truth", "pred"]) {
      copyFileSync(path.join(folder, side, `${from}${extension}`), path.join(folder, side, `${to}${extension}`));
    }
    lines.push(lines[1 + (index % madeCount)]?.replace(from, to) ?? "");
  }
  writeFileSync(table, lines.join("\n"));
  return folder;
}

export function contentsOf(folder: string): string[] {
  return readdirSync(folder).map((name) => path.join(folder, name));
}

/** From the drop event until `selector` matches, timed inside the page to leave out the driver. */
export async function dropUntil(page: Page, paths: string[], selector: string): Promise<number> {
  await page.evaluate(`window.measuredMs = new Promise((resolve) => addEventListener("drop", () => {
    const startMs = performance.now();
    new MutationObserver(() => document.querySelector(${JSON.stringify(selector)}) && resolve(performance.now() - startMs))
      .observe(document.body, { childList: true, subtree: true });
  }, true)), 0`);
  await drop(page.locator(".drop-zone"), paths);
  return page.evaluate("measuredMs");
}

/** The floor for the page: it gets the dropped folders' bytes from the browser as it would for scoring, and no more. */
export async function listAndReadMs(page: Page, paths: string[]): Promise<number> {
  await page.evaluate(`window.measuredMs = new Promise((resolve) => addEventListener("drop", async (event) => {
    event.preventDefault();
    event.stopPropagation();
    const [startMs, files] = [performance.now(), []];
    const roots = await Promise.all(Array.from(event.dataTransfer.items, (item) => item.getAsFileSystemHandle()));
    await Promise.all(roots.map(async (root) => { for await (const file of root.values?.() ?? [root]) files.push(file); }));
    await Promise.all([1, 2, 3].map(async () => {
      while (files.length > 0) await new Blob(await Promise.all(files.splice(-40).map((file) => file.getFile()))).arrayBuffer();
    }));
    resolve(performance.now() - startMs);
  }, true)), 0`);
  await drop(page.locator(".drop-zone"), paths);
  return page.evaluate("measuredMs");
}
