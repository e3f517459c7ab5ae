import {
  checkPrintedTables,
  examplePrintedTables,
  maxPrintedBytes,
  type PrintedTable,
  readPrintedTables,
} from "segfair/internal";

export { checkPrintedTables, examplePrintedTables } from "segfair/internal";

export async function readPrinted(source: Blob): Promise<PrintedTable[]> {
  return readPrintedTables(new Uint8Array(await source.slice(0, maxPrintedBytes() + 1).arrayBuffer()));
}

/** Browsers compile each function on its first call, which would otherwise be most of the first check. */
export function warmUpCheck(): void {
  checkPrintedTables(readPrintedTables(new TextEncoder().encode(examplePrintedTables())), []);
}
