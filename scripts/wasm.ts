// Builds the core for WebAssembly, with its JavaScript glue and types.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parse } from "smol-toml";
import { findOnPath, projectRoot, run, runPackage } from "./shell.ts";
import { cargoTargetFolder, wasmBindgen, wasmEnvironment, wasmTarget } from "./toolchain.ts";

const settings = parse(readFileSync(path.join(projectRoot, "wasm-pack.toml"), "utf8")) as {
  "out-dir": string;
  features: string[];
  "wasm-opt": string[];
};

export const wasmFolder = path.join(projectRoot, settings["out-dir"]);
export const wasmFile = path.join(wasmFolder, "segfair_bg.wasm");
export const wasmCargoArguments = [
  "--lib",
  `--target=${wasmTarget}`,
  "--no-default-features",
  `--features=${settings.features.join(",")}`,
];

/** Makes the output folder an npm package, with the crate's version. */
function addPackageFiles(): void {
  const inRoot = (name: string): string => path.join(projectRoot, name);
  runPackage("tsc", ["--project", inRoot("js"), "--outDir", wasmFolder]);
  copyFileSync(inRoot("LICENSE"), path.join(wasmFolder, "LICENSE"));
  copyFileSync(inRoot("docs/javascript.md"), path.join(wasmFolder, "README.md"));
  const workspace = parse(readFileSync(inRoot("Cargo.toml"), "utf8")).workspace as { package: { version: string } };
  const { version } = workspace.package;
  const manifest = JSON.parse(readFileSync(inRoot("js/package.json"), "utf8")) as object;
  writeFileSync(path.join(wasmFolder, "package.json"), JSON.stringify({ ...manifest, version }, null, 2));
}

export function buildWasm(profile: "wasm" | "quick"): void {
  const env = wasmEnvironment();
  run("cargo", ["build", "--profile", profile, ...wasmCargoArguments], env);
  const compiled = path.join(cargoTargetFolder(), wasmTarget, profile, "segfair.wasm");
  const names = profile === "wasm" ? ["--remove-name-section"] : [];
  run(wasmBindgen(), [compiled, "--target=web", "--omit-default-module-path", "--out-dir", wasmFolder, ...names]);
  addPackageFiles();
  // Optional, because rustup does not bring it: it only makes the file smaller.
  if (profile === "wasm" && findOnPath("wasm-opt", env)) {
    run("wasm-opt", [wasmFile, "-o", wasmFile, ...settings["wasm-opt"]], env);
  }
}
