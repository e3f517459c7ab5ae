// Lists a dropped folder. Chromium has two ways, and neither is enough:
// - Entries are complete, but slow to turn into files, and fail in a page opened from disk.
// - Handles are fast and work there, but leave out names that Windows forbids, such as those with a colon.
import type { Dropped } from "./dropped";

type Found = Map<string, File>;

export interface DroppedFolder {
  entry: FileSystemDirectoryEntry;
  handle: Promise<FileSystemHandle | null> | undefined;
}

/** A drop of several folders then has only handles to go by. */
export const entriesFail = location.protocol === "file:" && "showDirectoryPicker" in globalThis;

async function listEntries(folder: FileSystemDirectoryEntry): Promise<FileSystemFileEntry[]> {
  const reader = folder.createReader();
  const lists: Promise<FileSystemFileEntry[]>[] = [];
  // A folder comes in batches, and an empty batch ends it.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return (await Promise.all(lists)).flat();
    lists.push(Promise.resolve(batch.filter((entry): entry is FileSystemFileEntry => entry.isFile)));
    lists.push(...batch.filter((entry): entry is FileSystemDirectoryEntry => entry.isDirectory).map(listEntries));
  }
}

async function addHandles(handle: FileSystemHandle, path: string, found: Found): Promise<void> {
  if (handle.kind === "file") return void found.set(path, await (handle as FileSystemFileHandle).getFile());
  const children: Promise<void>[] = [];
  for await (const child of (handle as FileSystemDirectoryHandle).values()) {
    children.push(addHandles(child, `${path}/${child.name}`, found));
  }
  await Promise.all(children);
}

async function filesByHandles({ entry, handle }: DroppedFolder): Promise<Found> {
  const found: Found = new Map();
  const root = await handle;
  if (!root) throw new Error("the browser did not hand it over.");
  await addHandles(root, entry.name, found);
  return found;
}

export async function listFolder(folder: DroppedFolder): Promise<Dropped[]> {
  try {
    if (entriesFail) return Array.from(await filesByHandles(folder), ([path, file]) => ({ path, file }));
    const [entries, known] = await Promise.all([
      listEntries(folder.entry),
      filesByHandles(folder).catch(() => undefined),
    ]);
    const withFile = async (entry: FileSystemFileEntry): Promise<Dropped> => {
      const path = entry.fullPath.slice(1);
      return {
        path,
        file: known?.get(path) ?? (await new Promise<File>((resolve, reject) => entry.file(resolve, reject))),
      };
    };
    return await Promise.all(entries.map(withFile));
  } catch (cause) {
    throw new Error(`${folder.entry.name}: ${(cause as Error).message} Use “Choose folder”.`, { cause });
  }
}
