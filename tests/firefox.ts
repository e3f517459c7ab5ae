// A smoke test of every view in Firefox. WebGPU is off, so the CPU does everything.
// Playwright drives only its own build of Firefox, and Puppeteer drives the installed one.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { findOnPath, installDebianPackage } from "../scripts/shell.ts";
import { examples } from "./browser/examples.ts";
import { pageFile } from "./browser/page.ts";

const findFirefox = (): string | undefined => process.env.FIREFOX ?? findOnPath("firefox-esr") ?? findOnPath("firefox");
assert(findFirefox() ?? installDebianPackage("firefox-esr"), "Install Firefox, or name it in FIREFOX.");

const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: findFirefox(),
  extraPrefsFirefox: { "dom.webgpu.enabled": false },
});
try {
  const page = await browser.newPage();
  const errors: unknown[] = [];
  page.on("pageerror", (error) => errors.push(error));
  page.setDefaultTimeout(120_000);
  await page.goto(pathToFileURL(pageFile).href);
  for (const { id: view, button, finished } of examples) {
    await page.click(`nav a[href="#${view}"]`);
    await page.waitForSelector(`nav a[href="#${view}"][aria-current]`);
    await page.evaluate(
      (name) =>
        [...document.querySelectorAll("button")].find(({ textContent }) => textContent.startsWith(name))?.click(),
      button,
    );
    // Polled from here, because the page's policy forbids the evaluation that Puppeteer's own waiting needs.
    const deadlineMs = Date.now() + 120_000;
    for (const text of finished) {
      while (!(await page.evaluate(() => document.body.innerText)).includes(text)) {
        assert(Date.now() < deadlineMs, `${view} never showed "${text}"`);
        await new Promise((resolve) => setTimeout(resolve, 200));
      }
    }
    assert.deepEqual(errors, []);
    console.log(`ok: ${view} in ${await browser.version()}`);
  }
} finally {
  await browser.close();
}
