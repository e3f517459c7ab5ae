// Installs the wheel, the source distribution and a git URL, each in a clean virtual environment outside the checkout,
// and scores a cohort with it. Commit first: pip installs what git holds.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { environmentProgram, makeEnvironment, pythonFolder } from "./python.ts";
import { output, projectRoot, run } from "./shell.ts";
import { cargoTargetFolder, nativeEnvironment } from "./toolchain.ts";

const scratch = mkdtempSync(path.join(os.tmpdir(), "segfair-python-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const env = { ...nativeEnvironment(), CARGO_TARGET_DIR: cargoTargetFolder(), PYTHONPATH: undefined };

/** The compiled dependencies are shared, but cargo would also pass off an earlier build as this one. */
function forgetOwnBuild(): void {
  run("cargo", ["clean", "--release", "--package", "segfair", "--package", "segfair-python"], env);
}

const script = `
import importlib.metadata, importlib.resources, segfair
assert importlib.resources.files(segfair).joinpath("py.typed").is_file()
assert importlib.metadata.version("segfair") == segfair.__version__
assert {found.name for found in importlib.metadata.distributions()} - {"pip", "setuptools"} == {"numpy", "segfair"}
study = segfair.Study.from_folders("cohort/truth", "cohort/baseline", "cohort/cases.csv", labels="optic")
print(study.analyse().export("json"), end="")`;

function check(name: string, source: string): void {
  const folder = path.join(scratch, name.replaceAll(" ", "-"));
  const python = makeEnvironment(folder, ["--no-cache-dir", source], env);
  const within = (program: string, args: string[]): string =>
    execFileSync(program, args, { cwd: folder, env, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
  const command = environmentProgram(folder, "segfair");
  within(command, ["example", "--out", "cohort"]);
  const inputs = ["--truth", "cohort/truth", "--pred", "cohort/baseline", "--cases", "cohort/cases.csv"];
  const printed = within(command, ["score", ...inputs, "--labels", "optic", "--json"]);
  assert.match(printed, /There is a gap by site/);
  assert.deepEqual(JSON.parse(within(python, ["-c", script])), JSON.parse(printed));
  console.log(`ok: pip install from ${name}`);
}

const tools = path.join(scratch, "tools");
const packages = path.join(scratch, "packages");
const made = (ending: string): string =>
  path.join(packages, readdirSync(packages).find((name) => name.endsWith(ending)) ?? ending);
makeEnvironment(tools, ["maturin"]);
forgetOwnBuild();
run(environmentProgram(tools, "maturin"), ["build", "--release", "--locked", "--out", packages], env, pythonFolder);
assert.match(made(".whl"), /-abi3-/);
check("the wheel", made(".whl"));

run(environmentProgram(tools, "maturin"), ["sdist", "--out", packages], env, pythonFolder);
forgetOwnBuild();
check("the source distribution", made(".tar.gz"));

forgetOwnBuild();
const commit = output("git", ["rev-parse", "HEAD"]);
check("a git URL", `git+${pathToFileURL(projectRoot).href}@${commit}#subdirectory=bindings/python`);
forgetOwnBuild();
