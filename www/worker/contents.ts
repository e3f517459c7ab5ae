// The page's side of handing files to a worker.
import type { FileRange } from "segfair/internal";
import type { Listed } from "../components/folders";
import { moved } from "./bridge";

/** A part of a file that has been read. */
export interface Window {
  offset: number;
  bytes: Uint8Array;
}

export interface PartlyRead {
  size: number;
  windows: Window[];
  /** For what the windows lack. */
  file?: Blob;
}

/** A file, or why the browser did not give it. */
export type Content = Blob | PartlyRead | Error;
/** By handle. */
export type Contents = ReadonlyMap<number, Content>;

/** A whole file unless it has a length. */
type Part = Partial<FileRange> & { handle: number };

// Larger files are read on demand, so that a zip is never loaded whole.
const maxWholeBytes = 2 * 2 ** 20;
const maxTotalBytes = 64 * 2 ** 20;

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

/**
 * Reads the small files, and the `ranges` of zips, here while the worker computes. They are read as one blob, since
 * each read has a high fixed cost.
 */
export async function readAhead(files: ReadonlyMap<number, File | Error>, ranges: FileRange[] = []): Promise<Contents> {
  const zips = new Set(ranges.map(({ handle }) => handle));
  const wholes = [...files.keys()].filter((handle) => !zips.has(handle));
  const parts: { handle: number; file: File; offset: number; blob: Blob }[] = [];
  let totalBytes = 0;
  for (const { handle, offset = 0, length } of [...wholes.map((handle) => ({ handle })), ...ranges] as Part[]) {
    const file = files.get(handle);
    if (!(file instanceof File)) continue;
    const blob = length === undefined ? file : file.slice(offset, offset + length);
    if (blob.size > (blob === file ? maxWholeBytes : Infinity) || totalBytes + blob.size > maxTotalBytes) continue;
    parts.push({ handle, file, offset, blob });
    totalBytes += blob.size;
  }
  const joined = await new Blob(parts.map(({ blob }) => blob)).arrayBuffer().catch(() => undefined);
  // The file at fault fails again on demand, where the core names it.
  if (joined?.byteLength !== totalBytes) return files;
  const read = new Map<number, PartlyRead>();
  let start = 0;
  for (const { handle, file, offset, blob } of parts) {
    // Sending a file takes time, so one that has been read whole stays here.
    const content = read.get(handle) ?? { file: blob === file ? undefined : file, size: file.size, windows: [] };
    content.windows.push({ offset, bytes: new Uint8Array(joined, start, blob.size) });
    read.set(handle, content);
    start += blob.size;
  }
  return moved(new Map<number, Content>([...files, ...read]), joined);
}
