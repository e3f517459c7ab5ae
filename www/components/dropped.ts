// Turns a drop or a file picker's choice into a flat list of files.
import type { GivenFile } from "segfair/internal";
import { type DroppedFolder, type Listed, listFolder } from "./folders";

interface HandleSource {
  getAsFileSystemHandle?: () => Promise<FileSystemHandle | null>;
}

/** A listed file, once the browser has handed it over. */
export interface Dropped {
  path: string;
  file: File;
}

export function listed(file: File): Listed {
  return { path: file.webkitRelativePath || file.name, open: () => Promise.resolve(file) };
}

/** A file that the page made itself. */
export function asDropped({ path, bytes }: { path: string; bytes: Uint8Array }): Dropped {
  return { path, file: new File([bytes as BlobPart], path) };
}

export function openAll(files: Listed[]): Promise<Dropped[]> {
  const withFile = async ({ path, open }: Listed): Promise<Dropped> => {
    const fail = (cause: Error): Promise<File> => Promise.reject(new Error(`${path}: ${cause.message}`, { cause }));
    return { path, file: await open().catch(fail) };
  };
  return Promise.all(files.map(withFile));
}

function droppedFolders(transfer: DataTransfer): DroppedFolder[] {
  return Array.from(transfer.items).flatMap((item: DataTransferItem & HandleSource) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory
      ? [{ entry: entry as FileSystemDirectoryEntry, handle: item.getAsFileSystemHandle?.() }]
      : [];
  });
}

export async function fromDrop(transfer: DataTransfer): Promise<Listed[]> {
  // The items are gone after the first await.
  const loose = Array.from(transfer.items, (item) => (item.webkitGetAsEntry()?.isDirectory ? null : item.getAsFile()));
  const inFolders = await Promise.all(droppedFolders(transfer).map(listFolder));
  const found = loose.flatMap((file) => (file ? [listed(file)] : [])).concat(...inFolders);
  return found.sort((a, b) => (a.path < b.path ? -1 : Number(a.path > b.path)));
}

/** The files as the core lists them. A file's handle is its index. */
export function givenFiles(dropped: readonly Dropped[]): GivenFile[] {
  return dropped.map(({ path, file }, handle) => ({ handle, path, size_bytes: file.size }));
}

/** The files with these handles, for a worker's byte source. Sending a handle costs time, so send few. */
export function filesByHandle(dropped: readonly Dropped[], handles: Iterable<number>): Map<number, File> {
  const files = new Map<number, File>();
  for (const handle of handles) {
    const file = dropped[handle]?.file;
    if (file) files.set(handle, file);
  }
  return files;
}

export function countFolders(transfer: DataTransfer): number {
  return Array.from(transfer.items).filter((item) => item.webkitGetAsEntry()?.isDirectory).length;
}
