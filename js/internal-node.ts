import { readFileSync } from "node:fs";
import { initSync } from "./segfair.js";

initSync({ module: readFileSync(new URL("./segfair_bg.wasm", import.meta.url)) });

export * from "./segfair.js";
