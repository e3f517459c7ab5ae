// Shared by the quality view's tests and its benchmark.
import { statSync } from "node:fs";
import type { Page } from "@playwright/test";

/** Chooses a file or a folder in the drop zone of this name. */
export async function giveSet(page: Page, zone: string, path: string): Promise<void> {
  const picker = statSync(path).isDirectory() ? "Choose folder" : "Choose files";
  await page.getByRole("group", { name: zone, exact: true }).getByLabel(picker).setInputFiles(path);
}
