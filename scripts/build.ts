// Builds dist/index.html.
import { runPackage } from "./shell.ts";
import { buildWasm } from "./wasm.ts";

buildWasm(process.argv.includes("--quick") ? "quick" : "wasm");
runPackage("vite", ["build"]);
