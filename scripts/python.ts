// Builds the Python package for the tests and benchmarks, and installs the tools that check it.
import { createHash } from "node:crypto";
import { copyFileSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { executableName, findOnPath, projectRoot, run } from "./shell.ts";
import { cacheFolder, cargoTargetFolder, nativeEnvironment } from "./toolchain.ts";

export const pythonFolder = path.join(projectRoot, "bindings", "python");

function systemPython(): string {
  const found = findOnPath("python3") ?? findOnPath("python");
  if (found) return found;
  if (!findOnPath("micromamba")) throw new Error("The Python package needs Python 3.10 or later.");
  const prefix = path.join(cacheFolder, "python");
  if (!existsSync(prefix)) run("micromamba", ["create", "-y", "-p", prefix, "-c", "conda-forge", "python", "pip"]);
  return path.join(prefix, "bin", "python3");
}

export function environmentProgram(folder: string, name: string): string {
  return path.join(folder, process.platform === "win32" ? "Scripts" : "bin", executableName(name));
}

/** A new virtual environment in `folder`, with what pip installs for `args`. Gives its Python. */
export function makeEnvironment(folder: string, args: string[], env = process.env): string {
  run(systemPython(), ["-m", "venv", "--clear", folder]);
  const python = environmentProgram(folder, "python");
  run(python, ["-m", "pip", "install", "--quiet", ...args], env, folder);
  return python;
}

/** A Python with pytest, mypy and what the tests import. */
export function toolsPython(): string {
  const requirements = path.join(pythonFolder, "requirements-dev.txt");
  const digest = createHash("sha256").update(readFileSync(requirements)).digest("hex").slice(0, 12);
  const folder = path.join(cacheFolder, `python-tools-${digest}`);
  const mark = path.join(folder, "complete");
  if (!existsSync(mark) || !existsSync(environmentProgram(folder, "python"))) {
    makeEnvironment(folder, ["--requirement", requirements]);
    writeFileSync(mark, "");
  }
  return environmentProgram(folder, "python");
}

/** Gives the folder to put on `PYTHONPATH`. Plain cargo builds it, so that it shares what is already compiled. */
export function buildPythonPackage(profile: string): string {
  // Cargo chooses the dependencies' features by what is built, so this has to match `cargo test --workspace`.
  const targets = profile === "dev" ? ["--lib", "--tests"] : [];
  run("cargo", ["build", "--locked", "--workspace", "--profile", profile, ...targets], nativeEnvironment());
  const built = path.join(cargoTargetFolder(), profile === "dev" ? "debug" : profile);
  const [library, module] =
    process.platform === "win32"
      ? ["_core.dll", "_core.pyd"]
      : [process.platform === "darwin" ? "lib_core.dylib" : "lib_core.so", "_core.abi3.so"];
  const site = path.join(built, "python");
  rmSync(site, { recursive: true, force: true });
  cpSync(path.join(pythonFolder, "segfair"), path.join(site, "segfair"), { recursive: true });
  copyFileSync(path.join(built, library), path.join(site, "segfair", module));
  return site;
}

/** `SEGFAIR_PYTHON` may name a Python that also has PyTorch and the peers, whose tests are otherwise listed as skipped. */
export function testPythonPackage(args: string[] = []): void {
  const env = { ...process.env, PYTHONPATH: buildPythonPackage("dev"), PYTHONDONTWRITEBYTECODE: "1" };
  run(process.env.SEGFAIR_PYTHON ?? toolsPython(), ["-m", "pytest", pythonFolder, "--quiet", ...args], env);
}
