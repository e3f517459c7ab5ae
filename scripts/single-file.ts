// A Vite plugin that folds the script, the styles and the core into index.html, under a policy that forbids requests.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { brotliCompressSync, constants } from "node:zlib";
import type { Plugin } from "vite";
import { wasmFile } from "./wasm.ts";

function contentSecurityPolicy(script: string): string {
  return [
    "default-src 'none'",
    "connect-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'`,
    // A blob: worker inherits this policy. One loaded from a URL would not.
    "worker-src blob:",
    // Observable Plot adds style elements. With no source for images or fonts, a style cannot make a request.
    "style-src 'unsafe-inline'",
    "img-src blob: data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

/** Brotli saves more over gzip than its decoder weighs. The levels above 9 take half a minute. */
function compressedCore(): Buffer {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
  return brotliCompressSync(readFileSync(wasmFile), { params });
}

export function singleFile(): Plugin {
  return {
    name: "segfair-single-file",
    enforce: "post",
    generateBundle(_options, bundle) {
      const page = bundle["index.html"];
      if (page?.type !== "asset") throw new Error("The build made no index.html.");
      let script = "";
      let styles = "";
      for (const [name, part] of Object.entries(bundle)) {
        if (part === page) continue;
        if (part.type === "chunk" && part.isEntry) script = part.code.replace(/<(\/script|!--)/gi, "\\x3C$1");
        else if (part.type === "asset" && name.endsWith(".css")) styles += String(part.source);
        else if (!name.includes("brotli_dec_wasm")) throw new Error(`${name} would be a separate request.`);
        Reflect.deleteProperty(bundle, name);
      }
      const core = compressedCore().toString("base64");
      const decoder = readFileSync(new URL(import.meta.resolve("brotli-dec-wasm/web/bg.wasm"))).toString("base64");
      const policy = `<meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy(script)}" />`;
      const payload = `<script id="decoder" type="application/wasm">${decoder}</script><script id="core" type="application/x-brotli">${core}</script><script type="module">${script}</script>`;
      const [head = "", body = ""] = String(page.source)
        .replace(/<script type="module"[^>]*><\/script>|<link rel="stylesheet"[^>]*>/g, "")
        .split("</head>");
      page.source =
        head.replace("<!-- policy -->", () => policy) +
        `<style>${styles}</style></head>` +
        body.replace("</body>", () => `${payload}</body>`);
    },
  };
}
