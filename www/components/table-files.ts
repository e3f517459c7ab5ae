/** Whether a file is named like a table. Only the core can tell what it holds. */
export function isNamedAsTable({ path }: { path: string }): boolean {
  return /\.(csv|tsv|tab|xls[xm]?|ods)$/i.test(path);
}
