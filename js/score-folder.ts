import { closeSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { type ByteSource, type Choices, MaskCohort, type Study } from "./segfair.js";

/** Paths within `root`, with slashes. Links are followed, unless they lead back to a folder that holds them. */
function filesUnder(root: string, folder = "", ancestors: string[] = []): string[] {
  const real = realpathSync(path.join(root, folder));
  if (ancestors.includes(real)) return [];
  return readdirSync(real, { withFileTypes: true }).flatMap((entry) => {
    const target = entry.isSymbolicLink() ? statSync(path.join(real, entry.name), { throwIfNoEntry: false }) : entry;
    const inner = folder + entry.name;
    return target?.isDirectory() ? filesUnder(root, `${inner}/`, [...ancestors, real]) : inner;
  });
}

function diskSource(fileOf: (handle: number) => string): ByteSource {
  return {
    size: (handle) => statSync(fileOf(handle)).size,
    read(handle, offset, length) {
      const [file, bytes] = [openSync(fileOf(handle), "r"), Buffer.allocUnsafe(length)];
      try {
        return bytes.subarray(0, readSync(file, bytes, 0, length, offset));
      } finally {
        closeSync(file);
      }
    },
  };
}

/**
 * Scores a folder or a zip that holds the true masks, the predictions and any case table. Node only. It throws where the
 * page would ask.
 */
export function scoreFolder(folder: string, choices: Choices = {}): Study {
  const isFolder = statSync(folder).isDirectory();
  const root = isFolder ? folder : path.dirname(folder);
  const paths = isFolder ? filesUnder(root).sort() : [path.basename(folder)];
  const files = paths.map((inner, handle) => ({ handle, path: inner }));
  const cohort = new MaskCohort(
    files,
    diskSource((handle) => path.join(root, paths[handle] ?? "")),
  );
  try {
    return cohort.score(choices);
  } finally {
    cohort.free();
  }
}
