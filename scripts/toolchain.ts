// Finds the Rust tools, and installs those that are missing into the user's cache folder.
import { existsSync, readFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { parse } from "smol-toml";
import { executableName, findOnPath, output, projectRoot, run } from "./shell.ts";

export const wasmTarget = "wasm32-unknown-unknown";
export const cacheFolder = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache"), "segfair");
const condaRustVersion = "1.96.0";
const ruffVersion = "0.17.8";

function condaEnvironment(): NodeJS.ProcessEnv {
  const prefix = path.join(cacheFolder, `rust-${condaRustVersion}`);
  if (!existsSync(path.join(prefix, "lib", "rustlib", wasmTarget))) {
    const packages = [`rust=${condaRustVersion}`, `rust-std-${wasmTarget}=${condaRustVersion}`, "binaryen"];
    const linker = findOnPath("cc") ? [] : ["c-compiler"];
    run("micromamba", ["create", "-y", "-p", prefix, "-c", "conda-forge", ...packages, ...linker]);
  }
  return { ...process.env, PATH: [path.join(prefix, "bin"), process.env.PATH].join(path.delimiter) };
}

/** An environment whose `cargo` builds for WebAssembly. */
export function wasmEnvironment(): NodeJS.ProcessEnv {
  if (findOnPath("rustc") && existsSync(output("rustc", ["--print", "target-libdir", "--target", wasmTarget]))) {
    return process.env;
  }
  if (findOnPath("micromamba")) return condaEnvironment();
  if (!findOnPath("rustup")) throw new Error("Building segfair needs rustup (https://rustup.rs) or micromamba.");
  run("rustup", ["target", "add", wasmTarget]);
  return process.env;
}

/** An environment whose `cargo` builds for this computer. */
export function nativeEnvironment(): NodeJS.ProcessEnv {
  return findOnPath("cargo") ? process.env : wasmEnvironment();
}

export function cargoTargetFolder(): string {
  return path.resolve(projectRoot, process.env.CARGO_TARGET_DIR ?? "target");
}

/** The wasm-bindgen program, which must have exactly the version of the library. */
export function wasmBindgen(): string {
  const lock = parse(readFileSync(path.join(projectRoot, "Cargo.lock"), "utf8"));
  const version = (lock.package as { name: string; version: string }[]).find(
    ({ name }) => name === "wasm-bindgen",
  )?.version;
  if (!version) throw new Error("Cargo.lock does not list wasm-bindgen.");
  const root = path.join(cacheFolder, `wasm-bindgen-${version}`);
  const program = path.join(root, "bin", executableName("wasm-bindgen"));
  if (!existsSync(program)) {
    const crate = ["wasm-bindgen-cli", "--version", version, "--locked", "--bin", "wasm-bindgen"];
    run("cargo", ["install", ...crate, "--root", root], nativeEnvironment());
  }
  return program;
}

/** The linter of all the Python. */
export function ruff(): string {
  const prefix = path.join(cacheFolder, `ruff-${ruffVersion}`);
  const program = path.join(prefix, "bin", executableName("ruff"));
  if (existsSync(program)) return program;
  if (findOnPath("python3"))
    run("python3", ["-m", "pip", "install", "--quiet", "--target", prefix, `ruff==${ruffVersion}`]);
  else run("micromamba", ["create", "-y", "-p", prefix, "-c", "conda-forge", "ruff"]);
  return program;
}
