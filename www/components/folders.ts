// Lists a dropped folder. Chromium has two ways, and neither is enough:
// - Entries are complete and quick to list, but slow to turn into files, and fail in a page opened from disk.
// - Handles give files quickly and work there, but leave out names that Windows forbids, such as those with a colon.

/** A file known by its name. Getting it from the browser takes longer than listing it, so that waits until needed. */
export interface Listed {
  /** From the dropped folder down, with `/` between folders. */
  path: string;
  open: () => Promise<File>;
}

export interface DroppedFolder {
  entry: FileSystemDirectoryEntry;
  handle: Promise<FileSystemHandle | null> | undefined;
}

type Handles = Map<string, FileSystemFileHandle>;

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

async function addHandles(folder: FileSystemHandle, path: string, found: Handles): Promise<void> {
  const inner: Promise<void>[] = [];
  for await (const child of (folder as FileSystemDirectoryHandle).values()) {
    if (child.kind === "file") found.set(`${path}/${child.name}`, child);
    else inner.push(addHandles(child, `${path}/${child.name}`, found));
  }
  await Promise.all(inner);
}

async function listHandles({ entry, handle }: DroppedFolder): Promise<Handles> {
  const found: Handles = new Map();
  const root = await handle;
  if (!root) throw new Error("the browser did not hand it over.");
  await addHandles(root, entry.name, found);
  return found;
}

/** Up to this many, files come from their entries: listing the handles first would take longer. */
const maxFilesFromEntries = 100;

async function listByEntries(folder: DroppedFolder): Promise<Listed[]> {
  let handles: Promise<Handles | undefined> | undefined;
  let openedCount = 0;
  async function open(entry: FileSystemFileEntry, path: string): Promise<File> {
    if (++openedCount > maxFilesFromEntries) handles ??= listHandles(folder).catch(() => undefined);
    const handle = (await handles)?.get(path);
    return handle?.getFile() ?? new Promise((resolve, reject) => entry.file(resolve, reject));
  }
  return (await listEntries(folder.entry)).map((entry) => {
    const path = entry.fullPath.slice(1);
    return { path, open: () => open(entry, path) };
  });
}

export async function listFolder(folder: DroppedFolder): Promise<Listed[]> {
  try {
    if (!entriesFail) return await listByEntries(folder);
    return Array.from(await listHandles(folder), ([path, handle]) => ({ path, open: () => handle.getFile() }));
  } catch (cause) {
    throw new Error(`${folder.entry.name}: ${(cause as Error).message} Use “Choose folder”.`, { cause });
  }
}
