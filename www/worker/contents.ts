// The page's side of handing files to a worker.
import type { Listed } from "../components/folders";
import { moved } from "./bridge";

/** A file to read on demand, its bytes, or why the browser gave neither. */
export type Content = Blob | Uint8Array | Error;
/** By handle. */
export type Contents = ReadonlyMap<number, Content>;

// Larger files are read on demand, so that a zip is never loaded whole.
const maxReadAheadBytes = 2 * 2 ** 20;
const maxReadAheadTotalBytes = 64 * 2 ** 20;

/** A file's handle is its index. */
export async function openByHandle(
  listed: readonly Listed[],
  handles: Iterable<number>,
): Promise<Map<number, File | Error>> {
  const open = async (handle: number): Promise<[number, File | Error][]> => {
    const file = await listed[handle]?.open().catch((thrown: Error) => new Error(thrown.message));
    return file ? [[handle, file]] : [];
  };
  return new Map((await Promise.all(Array.from(new Set(handles), open))).flat());
}

/** Reads the small files here, while the worker computes, and as one blob, since each read has a high fixed cost. */
export async function readAhead(files: ReadonlyMap<number, File | Error>): Promise<Contents> {
  let totalBytes = 0;
  const small: [number, File][] = [];
  for (const [handle, file] of files) {
    if (file instanceof Error || file.size > Math.min(maxReadAheadBytes, maxReadAheadTotalBytes - totalBytes)) continue;
    small.push([handle, file]);
    totalBytes += file.size;
  }
  const joined = await new Blob(small.map(([, file]) => file)).arrayBuffer().catch(() => undefined);
  // The file at fault fails again on demand, where the core names it.
  if (joined?.byteLength !== totalBytes) return files;
  const contents = new Map<number, Content>(files);
  let offset = 0;
  for (const [handle, { size }] of small) {
    contents.set(handle, new Uint8Array(joined, offset, size));
    offset += size;
  }
  return moved(contents, joined);
}
