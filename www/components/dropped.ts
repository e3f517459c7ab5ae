// Turns a drop or a file picker's choice into a flat list of files.
import type { GivenFile } from "segfair";

export interface Dropped {
  /** From the dropped folder down, with `/` between folders. */
  path: string;
  file: File;
}

export function fromPicker(files: FileList | null): Dropped[] {
  return Array.from(files ?? [], (file) => ({ path: file.webkitRelativePath || file.name, file }));
}

async function walk(entry: FileSystemEntry, found: Dropped[]): Promise<void> {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, (error) => reject(new Error(`${path}: ${error.message}`))),
    );
    found.push({ path, file });
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // A folder comes in batches, and an empty batch ends it.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, (error) => reject(new Error(`${path}: ${error.message} Use “Choose folder”.`))),
    );
    if (batch.length === 0) return;
    await Promise.all(batch.map((child) => walk(child, found)));
  }
}

export async function fromDrop(transfer: DataTransfer): Promise<Dropped[]> {
  const found: Dropped[] = [];
  const folders: FileSystemEntry[] = [];
  // The items are gone after the first await.
  for (const item of transfer.items) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) folders.push(entry);
    else if (file) found.push({ path: file.name, file });
  }
  await Promise.all(folders.map((folder) => walk(folder, found)));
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
