import { execFileSync } from "node:child_process";
import path from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import axe from "axe-core";
import { executableName } from "../../scripts/shell.ts";
import { cargoTargetFolder } from "../../scripts/toolchain.ts";

export { expect };
export { downloaded, drop, openPage } from "./page.ts";

/** Fails a test in which the page throws, logs a warning or makes a request that the test did not expect. */
export const test = base.extend<{ complaints: string[] }>({
  complaints: [
    async ({ page }, use) => {
      const complaints: string[] = [];
      page.on("pageerror", (error) => complaints.push(error.message));
      page.on("console", (message) => {
        if (["warning", "error"].includes(message.type())) complaints.push(message.text());
      });
      page.on("request", (request) => {
        if (!request.isNavigationRequest() && !/^(blob|data):/.test(request.url())) complaints.push(request.url());
      });
      await use(complaints);
      expect(complaints).toEqual([]);
    },
    { auto: true },
  ],
});

/** A path in the reference data. Without that data the test is reported as skipped. */
export function data(relative: string): string {
  test.skip(!process.env.SEGFAIR_DATA, "needs SEGFAIR_DATA");
  return path.resolve(process.env.SEGFAIR_DATA ?? "", relative);
}

/** Runs the command line that `cargo test` built, and gives its standard output. */
export function segfair(...args: string[]): string {
  const program = path.join(cargoTargetFolder(), "debug", executableName("segfair"));
  return execFileSync(program, args, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

export async function expectAccessible(page: Page): Promise<void> {
  // Evaluated by the test driver, because the page's policy lets no other script in.
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run()");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
}
