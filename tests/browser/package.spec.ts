// The npm package in Node.
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { test, expect } from "@playwright/test";
import type * as Package from "segfair";
import { projectRoot } from "../../scripts/shell.ts";
import { segfair } from "./fixtures.ts";
import { exampleCohort } from "./scoring.ts";

const load = async () => (await import(new URL("../../pkg/node.js", import.meta.url).href)) as typeof Package;

test("scores typed arrays, with the spacing in the order of the shape", async () => {
  const { score } = await load();
  const [truth, pred] = [Uint8Array.of(1, 1, 0, 1, 1, 0, 0, 0, 2), Float32Array.of(1, 1, 0, 0, 0, 0, 0, 0, 0)];
  const scores = score(truth, pred, { shape: [3, 3], spacing: [3, 0.5] });
  expect(Object.getPrototypeOf(scores)).toBe(Object.prototype);
  expect(scores).toMatchObject({ 1: { status: "ok", dice: 2 / 3, iou: 0.5, hd: 3 }, 2: { status: "missed", dice: 0 } });
  expect(score(truth, pred, { shape: [3, 3], labels: { both: [1, 2] } })).toMatchObject({ both: { dice: 4 / 7 } });
  expect(() => score(truth, pred, { shape: [2, 3] })).toThrow("do not fill the shape");
  expect(() => score(truth, pred, { shape: [3, 3], spacings: [1, 1] } as Package.ScoreOptions)).toThrow("`spacings`");
});

test("scores a folder in one call, as the command line does, and gives plain objects", async () => {
  const { analyse, scoreFolder, StudyAnalyser } = await load();
  const cohort = exampleCohort(30);
  symlinkSync(cohort(""), cohort("truth/loop"), "junction");
  const study = scoreFolder(cohort(""), { expect_optic: true });
  const inputs = ["--truth", cohort("truth"), "--cases", cohort("cases.csv"), "--labels", "optic", "--json"];
  const analysis = new StudyAnalyser(study).analyse({});
  rmSync(cohort("truth/loop"));
  const printed = JSON.parse(
    segfair("score", "--pred", cohort("baseline"), cohort("rebalanced"), ...inputs),
    (_, value: unknown) => value ?? undefined,
  ) as Package.AnalysisReport;
  // A Map anywhere would come back from JSON as an empty object.
  expect(JSON.parse(JSON.stringify([analysis.overall, analysis.attributes, analysis.cases]))).toEqual([
    printed.overall,
    printed.attributes,
    30,
  ]);
  expect(analyse(study).verdicts).toEqual(printed.verdicts);
  expect(() => new StudyAnalyser(study).analyse({ resample: 200 } as Package.AnalysisOptions)).toThrow("`resample`");
  expect(() => scoreFolder(cohort(""), { sides: [{ side: "truth", label: "optic" } as Package.SideChoice] })).toThrow(
    "label`",
  );
});

test("analyses rows of scores with rows of attributes", async () => {
  const { analyse } = await load();
  const ids = Array.from({ length: 40 }, (_, index) => index);
  const scores = ids.map((id) => ({ id, dice: (id < 20 ? 0.9 : 0.7) + (id % 2 ? 0.01 : -0.01) }));
  const report = analyse(
    scores,
    ids.map((id) => ({ id, site: id < 20 ? "north" : "south" })),
  );
  expect(report.attributes[0]?.scores[0]?.disparity?.gap.value).toBeCloseTo(0.2, 12);
  expect(report.verdicts[0]?.sentence).toContain("worse for “south”");
});

test("exports no name that its manual lacks", async () => {
  const manual = readFileSync(path.join(projectRoot, "docs/javascript.md"), "utf8");
  const undocumented = Object.keys(await load()).filter((name) => !new RegExp(`\`${name}\\b`).test(manual));
  expect(undocumented).toEqual([]);
});
