// Installs each of segfair's forms outside the checkout, as a user would, and scores a cohort with it.
// Run `npm run build` first, and commit: cargo installs what git holds.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { chromium, type Page } from "@playwright/test";
import type { Analysis } from "segfair";
import { build, preview } from "vite";
import { drop, pageFile } from "../tests/browser/page.ts";
import { launchOptions } from "./chromium.ts";
import { executableName, npm, output, projectRoot, run, runPackage } from "./shell.ts";
import { cacheFolder, cargoTargetFolder, nativeEnvironment } from "./toolchain.ts";
import { wasmFolder } from "./wasm.ts";

const scratch = mkdtempSync(path.join(os.tmpdir(), "segfair-installs-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const cohort = path.join(scratch, "cohort");
const inputs = ["truth", "baseline", "cases.csv"].map((name) => path.join(cohort, name)) as [string, string, string];

function folder(name: string): string {
  return mkdirSync(path.join(scratch, name), { recursive: true }) ?? path.join(scratch, name);
}

function cargoInstall(name: string, source: string[]): string {
  // The compiled dependencies are shared, but cargo would also pass off the checkout's own build as this one.
  run("cargo", ["clean", "--release", "--package", "segfair"], nativeEnvironment());
  const options = ["--locked", "--root", folder(name), "--target-dir", cargoTargetFolder()];
  run("cargo", ["install", ...source, ...options], nativeEnvironment(), scratch);
  return path.join(folder(name), "bin", executableName("segfair"));
}

function cupDice(program: string): string {
  const args = ["score", "--truth", inputs[0], "--pred", inputs[1], "--labels", "optic", "--json"];
  const dice = (JSON.parse(output(program, args)) as Analysis).overall.scores[0]?.overall;
  assert(dice !== undefined && dice > 0.5 && dice < 1);
  return dice.toFixed(4);
}

async function inBrowser(act: (page: Page) => Promise<void>): Promise<void> {
  const browser = await chromium.launch(launchOptions());
  await act(await browser.newPage());
  await browser.close();
}

const fromGit = cargoInstall("git", [
  "--git",
  pathToFileURL(projectRoot).href,
  "--rev",
  output("git", ["rev-parse", "HEAD"]),
  "segfair",
]);
run(fromGit, ["example", "--out", cohort]);
const expected = cupDice(fromGit);
console.log("ok: cargo install from git");

run("cargo", ["package", "--no-verify", "--target-dir", folder("crate")], nativeEnvironment());
const crate = readdirSync(path.join(folder("crate"), "package")).find((name) => name.endsWith(".crate")) ?? "";
run("tar", ["-xzf", path.join(folder("crate"), "package", crate), "--strip-components=1", "-C", folder("unpacked")]);
assert.equal(cupDice(cargoInstall("packaged", ["--path", folder("unpacked")])), expected);
console.log("ok: cargo install from cargo package");

const app = folder("app");
npm(["pack", "--silent", "--pack-destination", app], process.env, wasmFolder);
writeFileSync(path.join(app, "package.json"), '{ "type": "module" }');
npm(
  ["install", "--no-audit", "--no-fund", `./${readdirSync(app).find((name) => name.endsWith(".tgz"))}`],
  process.env,
  app,
);
const [onArrays = "", inNode = "", inPage = ""] = Array.from(
  readFileSync(path.join(projectRoot, "docs/javascript.md"), "utf8").matchAll(/```js\n(.*?)```/gs),
  ([, code]) => code,
);
writeFileSync(path.join(app, "arrays.js"), onArrays);
writeFileSync(path.join(app, "node.js"), inNode);
writeFileSync(path.join(app, "page.js"), inPage);
const types = [
  "--types",
  "node",
  "--typeRoots",
  path.join(projectRoot, "node_modules/@types"),
  "--module",
  "nodenext",
  "--target",
  "esnext",
];
runPackage("tsc", [
  "--ignoreConfig",
  "--noEmit",
  "--strict",
  "--allowJs",
  "--checkJs",
  ...types,
  path.join(app, "arrays.js"),
  path.join(app, "node.js"),
]);
assert(output(process.execPath, [path.join(app, "arrays.js")]).includes("There is a gap by site"));
assert(output(process.execPath, [path.join(app, "node.js"), cohort]).includes(expected));
console.log("ok: the npm package in Node, with its types");

writeFileSync(
  path.join(app, "index.html"),
  '<input type="file" webkitdirectory><output></output><script type="module" src="page.js"></script>',
);
await build({ root: app, configFile: false, logLevel: "error" });
const server = await preview({ root: app, configFile: false, preview: { host: "127.0.0.1" } });
await inBrowser(async (page) => {
  await page.goto(server.resolvedUrls?.local[0] ?? "", { waitUntil: "networkidle" });
  await page.locator("input").setInputFiles(cohort);
  await page.getByText(expected).waitFor();
});
await server.close();
console.log("ok: the npm package in a bundled page");

const copy = path.join(folder("offline"), "segfair.html");
copyFileSync(pageFile, copy);
async function scoreInPage(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await drop(page.locator(".drop-zone"), inputs);
  await page.getByText(expected).first().waitFor();
}
await inBrowser(async (page) => {
  await page.context().setOffline(true);
  await scoreInPage(page, pathToFileURL(copy).href);
});
console.log("ok: the HTML file alone, offline");

run("git", ["clone", "--quiet", projectRoot, folder("clone")]);
// In its own process group, so that the server ends with npm.
const started = spawn("npm", ["start"], {
  cwd: folder("clone"),
  env: { ...process.env, CARGO_TARGET_DIR: path.join(cacheFolder, "clone-target"), NO_COLOR: "1" },
  stdio: ["ignore", "pipe", "inherit"],
  detached: true,
});
let address: string | undefined;
for await (const line of createInterface(started.stdout)) if ((address = /Local:\s+(\S+)/.exec(line)?.[1])) break;
assert(address && started.pid, "npm start ended without serving the page");
await inBrowser((page) => scoreInPage(page, address)).finally(() => process.kill(-Number(started.pid)));
console.log("ok: npm start in a fresh clone");
