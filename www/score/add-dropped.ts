// Adds a drop to the earlier ones. Nothing that was dropped is ever replaced unless the user says so.
import type { Listed } from "../components/folders";
import { isNamedAsTable } from "../components/table-files";

export interface Added extends Listed {
  /** The path that it came with, if another file had that already. */
  namesakeOf?: string;
}

const topOf = ({ path }: Listed): string => path.split("/", 1)[0] ?? "";
const givenPath = ({ path, namesakeOf }: Added): string => namesakeOf ?? path;
const isDocument = (file: Listed): boolean =>
  !file.path.includes("/") && (isNamedAsTable(file) || /\.json$/i.test(file.path));

function firstFree(taken: Set<string>, nameOf: (number: number) => string): string {
  let number = 2;
  while (taken.has(nameOf(number))) number++;
  return nameOf(number);
}

/**
 * A table or a settings file whose name is taken gets a number, since it may be another site's. Other things, such as a
 * second folder called `masks`, go into a numbered folder, since they may be the other side.
 */
export function addDropped(earlier: Added[], added: Listed[]): Added[] {
  const taken = new Set(earlier.map(topOf));
  const collides = added.some((file) => !isDocument(file) && taken.has(topOf(file)));
  const folder = collides ? firstFree(taken, (number) => `drop ${number}`) : undefined;
  function placed(file: Listed): Added {
    if (!isDocument(file)) return folder ? { ...file, path: `${folder}/${file.path}` } : file;
    const numbered = (number: number): string => file.path.replace(/\.[^.]*$/, ` (${number})$&`);
    const own = taken.has(file.path) ? { ...file, path: firstFree(taken, numbered), namesakeOf: file.path } : file;
    taken.add(own.path);
    return own;
  }
  return [...earlier, ...added.map(placed)];
}

/** A file that has changed on the disk since it was dropped can no longer be read, and is like no other. */
async function haveSameBytes(first: Listed, second: Listed): Promise<boolean> {
  try {
    const [a, b] = await Promise.all([first.open(), second.open()]);
    if (a.size !== b.size) return false;
    const [ours, theirs] = [new Uint8Array(await a.arrayBuffer()), new Uint8Array(await b.arrayBuffer())];
    return ours.every((byte, index) => byte === theirs[index]);
  } catch {
    return false;
  }
}

/** Without the files that were only dropped again. */
export async function withoutRepeats(files: Added[]): Promise<Added[]> {
  const kept: Added[] = [];
  for (const file of files) {
    const namesakes = file.namesakeOf ? kept.filter((other) => givenPath(other) === file.namesakeOf) : [];
    const isRepeat =
      namesakes.length > 0 && (await Promise.all(namesakes.map((other) => haveSameBytes(other, file)))).includes(true);
    if (!isRepeat) kept.push(file);
  }
  return kept;
}

/** `newer` takes the place of the last file that came before it with its name. */
export function replacingEarlier(files: Added[], newer: Added): Added[] {
  const earlier = files.slice(0, files.indexOf(newer)).findLast((file) => givenPath(file) === newer.namesakeOf);
  return files
    .filter((file) => file !== newer)
    .map((file) => (file === earlier ? { ...file, open: newer.open } : file));
}
