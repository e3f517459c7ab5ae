// Formatters, linters and the type checker. The TypeScript ones need the types that a build generates.
import { run, runPackage } from "./shell.ts";
import { nativeEnvironment, ruff, wasmEnvironment } from "./toolchain.ts";
import { wasmCargoArguments } from "./wasm.ts";

const denyWarnings = ["--", "-D", "warnings"];
run("cargo", ["fmt", "--check"], nativeEnvironment());
run("cargo", ["clippy", "--all-targets", ...denyWarnings], nativeEnvironment());
run("cargo", ["clippy", ...wasmCargoArguments, ...denyWarnings], wasmEnvironment());
run(ruff(), ["check", "--no-cache"]);
run(ruff(), ["format", "--check", "--no-cache"]);
runPackage("prettier", ["--check", "**/*.{ts,tsx,js,css,html}"]);
runPackage("tsc", ["--noEmit"]);
runPackage("eslint", ["--max-warnings=0", "."]);
