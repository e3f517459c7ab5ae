import path from "node:path";
import { pathToFileURL } from "node:url";
import type * as Core from "segfair/internal";
import { defineConfig } from "vite";
import { singleFile } from "./scripts/single-file.ts";
import { wasmFolder } from "./scripts/wasm.ts";

const core = (await import(pathToFileURL(path.join(wasmFolder, "internal-node.js")).href)) as typeof Core;

export default defineConfig({
  plugins: [singleFile()],
  define: { TABLE_EXTENSIONS: core.tableExtensions() },
  resolve: { alias: { "segfair/internal": path.join(wasmFolder, "segfair.js") } },
  // A module worker does not start from file://.
  worker: { format: "iife" },
  build: {
    modulePreload: false,
    assetsInlineLimit: (file) => !file.endsWith(".wasm"),
    chunkSizeWarningLimit: Infinity,
  },
});
