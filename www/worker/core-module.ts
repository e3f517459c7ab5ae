let compiled: Promise<WebAssembly.Module> | undefined;

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

async function compile(): Promise<WebAssembly.Module> {
  const gzipped = new Blob([fromBase64(document.getElementById("core")?.textContent ?? "")]);
  const inflated = new Response(gzipped.stream().pipeThrough(new DecompressionStream("gzip")));
  return WebAssembly.compile(await inflated.arrayBuffer());
}

/** The core that the build embedded in the page, compiled once and shared by all workers. */
export function coreModule(): Promise<WebAssembly.Module> {
  return (compiled ??= compile());
}
