import type { Listed } from "../components/folders";
import { isNamedAsTable } from "../components/table-files";

const topOf = ({ path }: Listed): string => path.split("/", 1)[0] ?? "";

/**
 * Both drops together. A table or a settings file that comes again replaces the earlier one. Other things of the same
 * name, such as a second folder called `masks`, go into a numbered folder, since they may be the other side.
 */
export function addDropped(earlier: Listed[], added: Listed[]): Listed[] {
  const isDocument = (file: Listed): boolean =>
    !file.path.includes("/") && (isNamedAsTable(file) || /\.json$/i.test(file.path));
  const replaced = new Set(added.filter(isDocument).map(topOf));
  const kept = earlier.filter((file) => !replaced.has(file.path));
  const taken = new Set(kept.map(topOf));
  if (!added.some((file) => taken.has(topOf(file)))) return [...kept, ...added];
  let number = 2;
  while (taken.has(`drop ${number}`)) number++;
  return [
    ...kept,
    ...added.map((file) => (isDocument(file) ? file : { ...file, path: `drop ${number}/${file.path}` })),
  ];
}
