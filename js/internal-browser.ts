import init from "./segfair.js";

// Bundlers recognise this form of URL and copy the file.
await init({ module_or_path: new URL("./segfair_bg.wasm", import.meta.url) });

export * from "./segfair.js";
