// Runs in a worker: lets the core read dropped files.
import type { ByteSource } from "segfair";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

// Larger files are read on demand, so that a zip is never loaded whole.
const maxPreloadBytes = 2 * 2 ** 20;
const maxPreloadTotalBytes = 64 * 2 ** 20;

/** Reads ranges of `files`, by handle, when the core asks. */
export function byteSource(files: ReadonlyMap<number, Blob>): ByteSource {
  const reader = new FileReaderSync();
  return {
    read(handle, offset, length) {
      const file = files.get(handle);
      if (!file) throw new Error("the file was not handed to this worker");
      return new Uint8Array(reader.readAsArrayBuffer(file.slice(offset, offset + length)));
    },
  };
}

/** The same, with the small files read together beforehand: one read at a time mostly waits for the browser. */
export async function preloadedByteSource(files: ReadonlyMap<number, Blob>): Promise<ByteSource> {
  const onDemand = byteSource(files);
  const loaded = new Map<number, Uint8Array>();
  let totalBytes = 0;
  const small = [...files].filter(
    ([, { size }]) => size <= maxPreloadBytes && (totalBytes += size) <= maxPreloadTotalBytes,
  );
  // A file that fails here fails again on demand, where the core names it.
  await Promise.allSettled(
    small.map(async ([handle, file]) => loaded.set(handle, new Uint8Array(await file.arrayBuffer()))),
  );
  return {
    read: (handle, offset, length) =>
      loaded.get(handle)?.subarray(offset, offset + length) ?? onDemand.read(handle, offset, length),
  };
}
