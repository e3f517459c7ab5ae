// npm run bench -- [NAME...] [--large] [--seed N] [--repeats N] [--profile quick] [--no-build]
import { run, runPackage } from "../scripts/shell.ts";
import { nativeEnvironment } from "../scripts/toolchain.ts";
import { buildWasm } from "../scripts/wasm.ts";
import { chosenBenchmarks, flags, seed, tableHeader } from "./harness.ts";

const benchmarks: Record<string, () => Promise<{ default: () => Promise<void> }>> = {
  startup: () => import("./startup.ts"),
  score: () => import("./score.ts"),
  formats: async () => ({ default: (await import("./score.ts")).formats }),
  pairing: () => import("./pairing.ts"),
  statistics: () => import("./statistics.ts"),
  overview: () => import("./overview.ts"),
  exports: () => import("./exports.ts"),
  check: () => import("./check.ts"),
  quality: () => import("./quality.ts"),
  generate: () => import("./generate.ts"),
  python: () => import("./python.ts"),
};

// The Python benchmark builds what it needs.
if (!flags["no-build"] && chosenBenchmarks.join() !== "python") {
  run("cargo", ["build", "--workspace", "--profile", flags.profile], nativeEnvironment());
  buildWasm(flags.profile === "quick" ? "quick" : "wasm");
  runPackage("vite", ["build"]);
}
console.log(`Seed ${seed}\n\n${tableHeader}`);
for (const name of chosenBenchmarks.length > 0 ? chosenBenchmarks : Object.keys(benchmarks)) {
  const load = benchmarks[name];
  if (!load) throw new Error(`There is no benchmark ${name}. Choose from ${Object.keys(benchmarks).join(", ")}.`);
  await (await load()).default();
}
