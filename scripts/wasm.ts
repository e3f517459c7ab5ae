// Builds the core for WebAssembly, with its JavaScript glue and types.
import { readFileSync } from "node:fs";
import path from "node:path";
import { parse } from "smol-toml";
import { findOnPath, projectRoot, run } from "./shell.ts";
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

export function buildWasm(profile: "release" | "quick"): void {
  const env = wasmEnvironment();
  run("cargo", ["build", "--profile", profile, ...wasmCargoArguments], env);
  const compiled = path.join(cargoTargetFolder(), wasmTarget, profile, "segfair.wasm");
  const names = profile === "release" ? ["--remove-name-section"] : [];
  run(wasmBindgen(), [compiled, "--target=web", "--omit-default-module-path", "--out-dir", wasmFolder, ...names]);
  // Optional, because rustup does not bring it: it only makes the file smaller.
  if (profile === "release" && findOnPath("wasm-opt", env)) {
    run("wasm-opt", [wasmFile, "-o", wasmFile, ...settings["wasm-opt"]], env);
  }
}
