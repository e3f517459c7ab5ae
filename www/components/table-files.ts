/** The core's list. The build writes it in, since the core itself runs only in workers. */
declare const TABLE_EXTENSIONS: string[];

/** Whether a file is named like a table. Only the core can tell what it holds. */
export function isNamedAsTable({ path }: { path: string }): boolean {
  return TABLE_EXTENSIONS.some((extension) => path.toLowerCase().endsWith(extension));
}
