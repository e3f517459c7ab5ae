import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { downloaded, expect, test } from "./fixtures.ts";
import { pageFile } from "./page.ts";
import { exampleCohort, perCaseCsv, resultsHeading, rowsOf, score } from "./scoring.ts";

const requested: string[] = [];
const server = createServer((request, response) => {
  requested.push(request.url ?? "");
  response.writeHead(200, { "content-type": "text/html", "access-control-allow-origin": "*" });
  response.end(request.url === "/" ? readFileSync(pageFile) : "<link rel=icon href=data:,>No policy here.");
});
let origin = "";

test.beforeAll(async () => {
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
test.afterAll(() => void server.close());
test.beforeEach(() => void requested.splice(0));

test("scores with the network off, requests nothing and stores nothing", async ({ page, context }) => {
  const cohort = exampleCohort(20);
  await page.goto(origin);
  await context.setOffline(true);
  await score(page, ["truth", "baseline", "cases.csv"].map(cohort));
  expect(rowsOf(await perCaseCsv(page))).toHaveLength(60);
  expect(requested).toEqual(["/"]);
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
  await page.goto(`${origin}/open`);
  expect(await page.evaluate(tryFetch, `${origin}/control`)).toBe("sent");

  await page.goto(origin);
  // By then the worker that unpacks the core has ended, and those that read files are there.
  await page.getByRole("button", { name: "Try the example" }).click();
  await expect(page.locator(".results:has(.attribute):not(:has([aria-busy=true]))")).toBeVisible();
  expect(page.workers().length).toBeGreaterThan(1);
  expect(await page.evaluate(tryFetch, `${origin}/from-page`)).toBe("blocked");
  for (const worker of page.workers()) {
    expect(worker.url()).toMatch(/^blob:/);
    expect(await worker.evaluate(tryFetch, `${origin}/from-worker`)).toBe("blocked");
  }
  expect(requested).toEqual(["/open", "/control", "/"]);
  expect(complaints.splice(0).join()).toContain("connect-src 'none'");
});

test("the copy saved for offline use works, and holds no data", async ({ page, context }) => {
  await page.goto(origin);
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

test("a dropped folder is listed whole, from a host and from disk", async ({ page }) => {
  const cohort = exampleCohort(2);
  for (const side of ["truth", "baseline", "rebalanced"])
    renameSync(cohort(`${side}/eye_00001.png`), cohort(`${side}/eye 12:30.png`));
  for (const url of [origin, `file://${pageFile}`]) {
    await page.goto(url);
    await score(page, [cohort("")]);
    expect(rowsOf(await perCaseCsv(page))[0]?.id).toBe("eye 12:30");
  }
});

test("the page is at most 3 MB gzipped", () => {
  expect(gzipSync(readFileSync(pageFile)).length).toBeLessThanOrEqual(3e6);
});
