import { writeFileSync } from "node:fs";
import { downloaded, expect, test } from "./fixtures.ts";
import { type Host, hostPage } from "./host.ts";
import { finishedResults } from "./page.ts";
import { exampleCohort, perCaseCsv, resultsHeading, rowsOf, score } from "./scoring.ts";

let host: Host;
test.beforeEach(async () => (host = await hostPage()));
test.afterEach(() => host.close());

test("scores with the network off, requests nothing and stores nothing", async ({ page, context }) => {
  const cohort = exampleCohort(20);
  await page.goto(host.origin);
  await context.setOffline(true);
  await score(page, ["truth", "baseline", "cases.csv"].map(cohort));
  expect(rowsOf(await perCaseCsv(page))).toHaveLength(60);
  expect(host.requested).toEqual(["/"]);
  const stored = await page.evaluate(async () => [
    localStorage.length,
    sessionStorage.length,
    document.cookie.length,
    (await indexedDB.databases()).length,
    (await caches.keys()).length,
    (await navigator.storage.estimate()).usage,
  ]);
  expect(stored).toEqual([0, 0, 0, 0, 0, 0]);
});

test("the browser blocks a fetch from the page and from its workers", async ({ page, complaints }) => {
  const tryFetch = (url: string): Promise<string> =>
    fetch(url).then(
      () => "sent",
      () => "blocked",
    );
  // Without the policy the same fetch goes through, so it is the policy that blocks it below.
  await page.goto(`${host.origin}/open`);
  expect(await page.evaluate(tryFetch, `${host.origin}/control`)).toBe("sent");

  await page.goto(host.origin);
  // By then the worker that unpacks the core has ended, and those that read files are there.
  await page.getByRole("button", { name: "Try the example" }).click();
  await expect(page.locator(finishedResults)).toBeVisible();
  expect(page.workers().length).toBeGreaterThan(1);
  expect(await page.evaluate(tryFetch, `${host.origin}/from-page`)).toBe("blocked");
  for (const worker of page.workers()) {
    expect(worker.url()).toMatch(/^blob:/);
    expect(await worker.evaluate(tryFetch, `${host.origin}/from-worker`)).toBe("blocked");
  }
  expect(host.requested).toEqual(["/open", "/control", "/"]);
  expect(complaints.splice(0).join()).toContain("connect-src 'none'");
});

test("the copy saved for offline use works, and holds no data", async ({ page, context }) => {
  await page.goto(host.origin);
  await score(page, ["truth", "baseline"].map(exampleCohort(3)));
  await perCaseCsv(page);
  const saved = await downloaded(page.getByRole("button", { name: "Save this page for offline use" }));
  expect(String(saved)).not.toContain("eye_00001");
  await context.setOffline(true);
  writeFileSync(test.info().outputPath("segfair.html"), saved);
  await page.goto(`file://${test.info().outputPath("segfair.html")}`);
  await page.getByRole("button", { name: "Try the example" }).click();
  await expect(resultsHeading(page)).toBeVisible();
});
