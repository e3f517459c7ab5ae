// How soon a fresh browser can use the page.
import { chromium } from "@playwright/test";
import { launchOptions } from "../scripts/chromium.ts";
import { openPage } from "../tests/browser/page.ts";
import { report } from "./harness.ts";

/** Runs in the page. Clicks the table checker's example as soon as it can, since that needs the core and little else. */
const watch = `window.timesMs = new Promise((resolve) => {
  let shownMs;
  new MutationObserver(() => {
    const button = document.querySelector("button.primary");
    if (button && !shownMs) (shownMs = performance.now()), button.click();
    if (document.querySelector("main table")) resolve([shownMs, performance.now()]);
  }).observe(document, { childList: true, subtree: true });
})`;

export default async function startup(): Promise<void> {
  const browser = await chromium.launch(launchOptions());
  const page = await browser.newPage();
  await page.addInitScript(watch);
  await openPage(page, "check");
  const [shownMs, answeredMs] = await page.evaluate<[number, number]>("timesMs");
  await browser.close();
  report("Open the page, until it takes clicks", "page", { ms: shownMs });
  report("Open the page, until the core's first result", "page", { ms: answeredMs });
}
