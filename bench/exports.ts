// Each export of 5 methods' scores. No other tool writes these, so there is no peer.
import path from "node:path";
import type { Locator } from "@playwright/test";
import type { ExportFormat } from "segfair";
import { downloaded } from "../tests/browser/page.ts";
import { elapsedMs, finishedResults, flags, report, scratchFolder, timeCommand, timePage } from "./harness.ts";
import { timePackage } from "./package.ts";
import { dropTable, optic, saveTable } from "./statistics.ts";

/** The page's button, the format, and the file's extension. The per-case scores are no format of the analysis. */
const exported: [string, ExportFormat | undefined, string][] = [
  ["Per-case scores", undefined, "csv"],
  ["Shareable report", "html", "html"],
  ["CSV", "csv", "csv"],
  ["JSON", "json", "json"],
  ["LaTeX", "latex", "tex"],
  ["Markdown", "markdown", "md"],
];

async function timeExports(cases: number): Promise<void> {
  const file = saveTable(cases, 5, optic);
  const inPageMs: number[] = [];
  const { peakMb } = await timePage("score", 1, async (page) => {
    await dropTable(page, file);
    await page.locator(finishedResults).waitFor();
    for (const [name, format] of exported) {
      const button = (own: string): Locator => page.getByRole("button", { name: own, exact: true });
      // The shareable report shows its names first.
      if (format === "html") await button(name).click();
      inPageMs.push(await elapsedMs(() => downloaded(button(format === "html" ? "Save" : name))));
    }
    return 0;
  });
  exported.forEach(([name, format, extension], index) => {
    const job = `Export ${cases.toLocaleString("en")} cases: ${name}`;
    const out = path.join(scratchFolder, `export.${extension}`);
    const saving = format ? ["--export", out] : ["--per-case", out, "--resamples", "0"];
    report(job, "command line, from the scores", timeCommand(["compare", file, "--threads", "1", ...saving]));
    const inPackage = timePackage({ file, format }, ({ poolScores, StudyAnalyser }, fs, { file, format }) => {
      const analyser = new StudyAnalyser(poolScores([file], [fs.readFileSync(file)], {}));
      return () => (format ? analyser.export({}, format, false) : analyser.perCaseCsv({})).length;
    });
    report(job, "JS package", inPackage);
    report(job, "page", { ms: inPageMs[index] ?? NaN, peakMb });
  });
}

export default async function exportsBenchmark(): Promise<void> {
  for (const cases of flags.large ? [2000, 20_000] : [2000]) await timeExports(cases);
}
