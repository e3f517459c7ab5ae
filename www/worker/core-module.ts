import UnpackWorker from "./unpack-core?worker&inline";

let compiled: Promise<WebAssembly.Module> | undefined;

/** The build puts the core and its decoder into the page, as base64 in script elements. */
function unpackedCore(): Promise<Uint8Array<ArrayBuffer>> {
  const worker = new UnpackWorker();
  return new Promise<Uint8Array<ArrayBuffer>>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<Uint8Array<ArrayBuffer>>) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(`The page could not start: ${message}`));
    worker.postMessage(["decoder", "core"].map((id) => document.getElementById(id)?.textContent));
  }).finally(() => worker.terminate());
}

/** The core, compiled once and shared by all workers. */
export function coreModule(): Promise<WebAssembly.Module> {
  return (compiled ??= unpackedCore().then((bytes) => WebAssembly.compile(bytes)));
}
