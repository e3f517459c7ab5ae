// Formatters, linters and the type checker. The TypeScript ones need the types that a build generates.
import assert from "node:assert/strict";
import path from "node:path";
import { pythonFolder, toolsPython } from "./python.ts";
import { output, run, runPackage } from "./shell.ts";
import { cacheFolder, nativeEnvironment, ruff, wasmEnvironment } from "./toolchain.ts";
import { wasmCargoArguments } from "./wasm.ts";

const hostCrates = /^(wasm-bindgen|serde-wasm|js-sys|web-sys|tsify|clap|anyhow|walkdir|rayon|wgpu|pyo3)/m;
const denyWarnings = ["--", "-D", "warnings"];
run("cargo", ["fmt", "--all", "--check"], nativeEnvironment());
run("cargo", ["clippy", "--workspace", "--all-targets", ...denyWarnings], nativeEnvironment());
run("cargo", ["clippy", ...wasmCargoArguments, ...denyWarnings], wasmEnvironment());
run("cargo", ["clippy", "--no-default-features", ...denyWarnings], nativeEnvironment());
const bareTree = ["tree", "--no-default-features", "--edges=normal", "--prefix=none"];
assert.doesNotMatch(
  output("cargo", bareTree, nativeEnvironment()),
  hostCrates,
  "The bare library depends on a host's crate",
);
run(ruff(), ["check", "--no-cache"]);
run(ruff(), ["format", "--check", "--no-cache"]);
run(toolsPython(), ["-m", "mypy", "--cache-dir", path.join(cacheFolder, "mypy")], process.env, pythonFolder);
runPackage("prettier", ["--check", "**/*.{ts,tsx,js,css,html}"]);
runPackage("tsc", ["--noEmit"]);
runPackage("eslint", ["--max-warnings=0", "."]);
