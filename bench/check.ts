// Checking published tables. No other tool does this job, so there is no peer.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { projectRoot } from "../scripts/shell.ts";
import { seededRandom } from "../tests/browser/random.ts";
import { report, scratchFolder, seed, timeCommand, timePage } from "./harness.ts";
import { timePackage } from "./package.ts";

const groups = ["Overall", "Asian", "Black", "White"];

/** A header, and a row for each method with its ES-Dice, Dice and IoU. */
function randomRows(methods: number): string[][] {
  const random = seededRandom(seed);
  const row = (_: unknown, index: number): string[] => {
    const means = groups.slice(1).map(() => 0.7 + 0.2 * random());
    const overall = means.reduce((sum, mean) => sum + mean) / means.length;
    const sd = Math.hypot(...means.map((mean) => mean - overall)) / Math.sqrt(means.length - 1);
    const dice = [overall, ...means];
    return [`Net${index}`, ...[overall / (1 + sd), ...dice, ...dice.map((d) => d - 0.05)].map((x) => x.toFixed(4))];
  };
  const header = ["Method", "ES-Dice", ...["Dice", "IoU"].flatMap((metric) => groups.map((g) => `${g} ${metric}`))];
  return [header, ...Array.from({ length: methods }, row)];
}

const lines = (methods: number, between: string, end = ""): string =>
  randomRows(methods)
    .map((row) => row.join(between) + end)
    .join("\n");

/** From the paste to the first frame that shows a verdict or an error. */
function pasteAndWait(text: string): Promise<number> {
  const box = document.querySelector("textarea");
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return new Promise((resolve) => {
    const startMs = performance.now();
    new MutationObserver(() => {
      if (document.querySelector(".notice")) requestAnimationFrame(() => resolve(performance.now() - startMs));
    }).observe(document.body, { childList: true, subtree: true });
    box?.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });
}

export default async function check(): Promise<void> {
  const inputs = {
    "the paper's 4 tables, 360 scores": readFileSync(path.join(projectRoot, "assets", "fairdiff-tables.md"), "utf8"),
    "PDF text, 180 scores": lines(20, " "),
    "LaTeX, 180 scores": lines(20, " & ", " \\\\"),
    "HTML, 180 scores": `<table><tr><td>${lines(20, "<td>").replaceAll("\n", "<tr><td>")}</table>`,
    "CSV at the limit, 17,100 scores": lines(1900, ","),
  };
  const file = path.join(scratchFolder, "table.txt");
  for (const [name, text] of Object.entries(inputs)) {
    writeFileSync(file, text);
    report(`Check ${name}`, "command line", timeCommand(["check", file, "--json"], [0, 1]));
    const inPackage = timePackage(file, (core, fs, table) => () => {
      core.checkPrintedTables(core.readPrintedTables(fs.readFileSync(table)), []);
    });
    report(`Check ${name}`, "JS package", inPackage);
    report(`Check ${name}`, "page", await timePage("check", 1, (page) => page.evaluate(pasteAndWait, text)));
  }
  writeFileSync(file, lines(50_000, ","));
  report("Refuse 450,000 scores", "command line", timeCommand(["check", file], [2]));
}
