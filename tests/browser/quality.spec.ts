import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import { projectRoot } from "../../scripts/shell.ts";
import { data, downloaded, expect, expectAccessible, openPage, segfair, test } from "./fixtures.ts";
import { giveSet } from "./quality-page.ts";

type Report = Record<string, unknown>;

const tinyNetwork = path.join(projectRoot, "tests", "quality", "fixtures", "tiny.onnx");
const scoreKeys = ["mmd", "cov", "one_nna", "fid", "kid", "precision", "recall", "density", "coverage"];

function write(name: string, content: string | Buffer): string {
  const file = test.info().outputPath(name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

/** A byte array of any shape, from a formula with no short period. */
function npy(shape: number[], seed: number): Buffer {
  const header = `{'descr': '|u1', 'fortran_order': False, 'shape': (${shape.join(", ")}), }`.padEnd(117);
  const values = Buffer.alloc(shape.reduce((a, b) => a * b)).map((_, at) => 1e5 * Math.sin(at + seed * 0.37));
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1"), values]);
}

function imageFolder(name: string, count: number, seed: number): string {
  for (let index = 0; index < count; index++) write(`${name}/${index}.npy`, npy([12, 16, 3], seed + index));
  return test.info().outputPath(name);
}

async function giveSets(page: Page, real: string, generated: string): Promise<void> {
  await giveSet(page, "Real set", real);
  await giveSet(page, "Generated set", generated);
}

async function savedReport(page: Page): Promise<Report> {
  return JSON.parse(String(await downloaded(page.getByRole("button", { name: "Save JSON" })))) as Report;
}

function expectSameScores(inPage: Report, command: string[], relative: number): void {
  const native = JSON.parse(segfair("quality", ...command, "--json")) as Report;
  expect(inPage.features).toBe(native.features);
  for (const key of scoreKeys.filter((key) => native[key] !== null)) {
    expect(Math.abs(Number(inPage[key]) - Number(native[key])), key).toBeLessThanOrEqual(
      relative * Math.abs(Number(native[key])),
    );
  }
}

test("the example shows a neglected group and three copies, and its saved features repeat it", async ({ page }) => {
  await openPage(page, "quality");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Try an example" }).click();
  const report = await savedReport(page);
  await expect(page.getByRole("row", { name: /fundus: Darker/ })).toContainText("worse");
  await expect(page.getByRole("region", { name: /copy a real one/ }).locator("img")).toHaveCount(6);
  await expect(page.getByRole("img", { name: /two main axes/ }).locator("circle:has(title)")).toHaveCount(160);
  const chart = String(await downloaded(page.getByRole("button", { name: "Save as SVG: MMD by group" })));
  expect(chart).toMatch(/>Real baseline<.*>Generated</);
  await expectAccessible(page);

  const saved: string[] = [];
  for (const side of ["real", "generated"]) {
    saved.push(write(`${side}.zip`, await downloaded(page.getByRole("button", { name: `Save ${side} features` }))));
  }
  const [real = "", generated = ""] = saved;
  expectSameScores(report, ["--real", real, "--generated", generated, "--draws", "0"], 1e-9);
  await giveSets(page, real, generated);
  await expect(page.getByText("Synthetic example")).toBeHidden();
  expect((await savedReport(page)).mmd).toBe(report.mmd);
});

test("a network gives the command line's scores, and a damaged image waits for a decision", async ({ page }) => {
  const [real, generated] = [imageFolder("real", 12, 0), imageFolder("generated", 8, 100)];
  write("generated/cut.png", "\x89PNG");
  await openPage(page, "quality");
  await page.getByLabel("A network (ONNX)").check();
  await giveSet(page, "Network", write("text.onnx", "no network"));
  await giveSets(page, real, generated);
  await expect(page.getByRole("alert")).toContainText("text.onnx: this network cannot be used");
  await giveSet(page, "Network", tinyNetwork);
  await expect(page.getByRole("alert")).toContainText("generated/cut.png");
  await page.getByRole("button", { name: "Go on without them" }).click();
  const report = await savedReport(page);
  expect(report.generated_left_out).toHaveLength(1);
  // The network works in f32, with and without fused multiplication.
  expectSameScores(
    report,
    ["--real", real, "--generated", generated, "--features", tinyNetwork, "--skip-unreadable"],
    1e-3,
  );

  const questions: string[] = [];
  page.on("dialog", (dialog) => {
    questions.push(dialog.message());
    void dialog.dismiss();
  });
  await page.getByRole("button", { name: "Start over" }).click();
  expect(questions).toEqual([expect.stringContaining("features have not been saved")]);
  await expect(page.locator("[data-metric=mmd]")).toBeVisible();
});

test("matrices give the worked values, and faults get a message", async ({ page }) => {
  await openPage(page, "quality");
  await giveSets(page, write("real.csv", "0\n2\n"), write("generated.csv", "0\n4\n"));
  await expect(page.locator("[data-metric=fid] td").first()).toHaveText("3.000");
  await expect(page.getByText("real.csv, row 1 is a zero vector")).toBeVisible();
  await giveSet(page, "Generated set", write("wide.csv", "1,2\n3,4\n"));
  await expect(page.getByRole("alert")).toContainText("mismatched dimensions");
  await giveSet(page, "Generated set", write("nan.csv", "1\nNaN\n"));
  await expect(page.getByRole("alert")).toContainText("nan.csv, row 2: value 1 is NaN");
});

test("a large comparison shows its progress and can be cancelled", async ({ page }) => {
  await openPage(page, "quality");
  await giveSets(page, write("real.npy", npy([10_000, 512], 1)), write("generated.npy", npy([10_000, 512], 2)));
  await expect(page.getByRole("progressbar", { name: "Distances within the real set" })).toHaveAttribute("max", "210");
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("progressbar")).toBeHidden();
  await giveSets(page, write("a.npy", npy([30, 9], 1)), write("b.npy", npy([20, 9], 2)));
  expect((await savedReport(page)).real_count).toBe(30);
});

test("real masks compare by their outlines", async ({ page }) => {
  const [real, generated] = [data("drishti/truth"), data("drishti/posal")];
  await openPage(page, "quality");
  await page.getByLabel("Outlines of disc and cup").check();
  await giveSets(page, real, generated);
  expectSameScores(await savedReport(page), ["--real", real, "--generated", generated, "--features", "outlines"], 1e-5);
  await expect(page.getByRole("region", { name: /earest pairs/ }).locator("svg")).toHaveCount(8);
});
