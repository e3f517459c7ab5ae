import path from "node:path";
import { defineConfig } from "vite";
import { singleFile } from "./scripts/single-file.ts";
import { wasmFolder } from "./scripts/wasm.ts";

export default defineConfig({
  plugins: [singleFile()],
  resolve: { alias: { segfair: path.join(wasmFolder, "segfair.js") } },
  // A module worker does not start from file://.
  worker: { format: "iife" },
  build: {
    modulePreload: false,
    assetsInlineLimit: (file) => !file.endsWith(".wasm"),
    chunkSizeWarningLimit: Infinity,
  },
});
