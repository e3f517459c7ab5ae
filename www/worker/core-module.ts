import initDecoder, { decompress } from "brotli-dec-wasm/web";

let compiled: Promise<WebAssembly.Module> | undefined;

/** The bytes that the build put into the page, as base64 in a script element. */
function embedded(id: string): Uint8Array<ArrayBuffer> {
  const binary = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

async function compile(): Promise<WebAssembly.Module> {
  await initDecoder({ module_or_path: embedded("decoder") });
  return WebAssembly.compile(decompress(embedded("core")) as Uint8Array<ArrayBuffer>);
}

/** The core, compiled once and shared by all workers. */
export function coreModule(): Promise<WebAssembly.Module> {
  return (compiled ??= compile());
}
