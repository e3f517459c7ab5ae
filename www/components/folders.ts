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

/** How to open each file, by its path. */
type Handles = Map<string, Listed["open"]>;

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

/** A handle takes some 5 kB, so it is let go after its first use. */
function opener(
  folder: FileSystemDirectoryHandle,
  unused: FileSystemFileHandle | undefined,
  name: string,
): Listed["open"] {
  return async () => {
    const handle = unused ?? (await folder.getFileHandle(name));
    unused = undefined;
    return handle.getFile();
  };
}

async function addHandles(folder: FileSystemDirectoryHandle, path: string, found: Handles): Promise<void> {
  const inner: Promise<void>[] = [];
  for await (const [name, child] of folder) {
    if (child.kind === "file") found.set(`${path}/${name}`, opener(folder, child, name));
    else inner.push(addHandles(child, `${path}/${name}`, found));
  }
  await Promise.all(inner);
}

async function listHandles({ entry, handle }: DroppedFolder): Promise<Handles> {
  const found: Handles = new Map();
  const root = await handle;
  if (!root) throw new Error("the browser did not hand it over.");
  await addHandles(root as FileSystemDirectoryHandle, entry.name, found);
  return found;
}

/** In a folder of up to this many files, the handles are listed while the core plans, which hardly slows that. */
const maxEarlyHandles = 2000;
/** How many files come from their entries. In a large folder that covers planning, which must not wait for handles. */
const filesFromEntries = { small: 20, large: 200 };

async function listByEntries(folder: DroppedFolder): Promise<Listed[]> {
  const entries = await listEntries(folder.entry);
  let listed: Promise<Handles | undefined> | undefined;
  const handles = (): Promise<Handles | undefined> => (listed ??= listHandles(folder).catch(() => undefined));
  const size = entries.length <= maxEarlyHandles ? "small" : "large";
  if (size === "small") void handles();
  let openedCount = 0;
  async function open(entry: FileSystemFileEntry, path: string): Promise<File> {
    const fromHandle = ++openedCount > filesFromEntries[size] ? (await handles())?.get(path) : undefined;
    return fromHandle?.() ?? new Promise((resolve, reject) => entry.file(resolve, reject));
  }
  return entries.map((entry) => {
    const path = entry.fullPath.slice(1);
    return { path, open: () => open(entry, path) };
  });
}

export async function listFolder(folder: DroppedFolder): Promise<Listed[]> {
  try {
    if (!entriesFail) return await listByEntries(folder);
    return Array.from(await listHandles(folder), ([path, open]) => ({ path, open }));
  } catch (cause) {
    throw new Error(`${folder.entry.name}: ${(cause as Error).message} Use “Choose folder”.`, { cause });
  }
}
