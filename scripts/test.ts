// Runs the Rust tests, the Python tests, and then the browser tests on the production build.
import { installChromiumIfMissing } from "./chromium.ts";
import { testPythonPackage } from "./python.ts";
import { run, runPackage } from "./shell.ts";
import { nativeEnvironment } from "./toolchain.ts";
import { buildWasm } from "./wasm.ts";

const withReferenceData = process.env.SEGFAIR_DATA ? ["--", "--include-ignored"] : [];
run("cargo", ["test", "--locked", "--workspace", ...withReferenceData], nativeEnvironment());
testPythonPackage();
buildWasm("wasm");
runPackage("vite", ["build"]);
installChromiumIfMissing();
runPackage("playwright", ["test"]);
