// The JS package in a blank page, for what the page's own controls do not reach. The benchmarks use it too.
import path from "node:path";
import type { JSHandle, Page } from "@playwright/test";
import type * as segfair from "segfair/internal";
import { wasmFolder } from "../../scripts/wasm.ts";

export type Core = JSHandle<typeof segfair>;

/** The driver answers the page's requests itself, from the package's folder or one of `folders`, by its first name. */
export async function openCorePage(page: Page, folders: Record<string, string> = {}): Promise<Core> {
  await page.route("**/*", (route) => {
    const [, name = "", file] = new URL(route.request().url()).pathname.split("/");
    if (!file) return route.fulfill({ contentType: "text/html", body: "<!doctype html>" });
    return route.fulfill({ path: path.join(folders[name] ?? wasmFolder, file) });
  });
  // WebGPU needs a secure origin.
  await page.goto("https://segfair.test/");
  return page.evaluateHandle(
    `import("/core/segfair.js").then(async (core) => (await core.default({ module_or_path: "/core/segfair_bg.wasm" }), core))`,
  );
}

export function openModel(core: Core, files: Buffer[]): Promise<JSHandle<segfair.DiffusionModel>> {
  return core.evaluateHandle(
    ({ DiffusionModel }, files) =>
      DiffusionModel.open(
        files.map(({ length }, handle) => ({ handle, path: `file ${handle}`, size_bytes: length })),
        {
          read(handle, offset, length) {
            return files[handle]?.subarray(offset, offset + length) ?? new Uint8Array();
          },
        },
      ),
    files.map((file) => new Uint8Array(file)),
  );
}
