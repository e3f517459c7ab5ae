import { maxPrintedBytes, type PrintedTable, readPrintedTables } from "segfair";

export { checkPrintedTables, cohortMeans, examplePrintedTables } from "segfair";

export async function readPrinted(source: Blob): Promise<PrintedTable[]> {
  return readPrintedTables(new Uint8Array(await source.slice(0, maxPrintedBytes() + 1).arrayBuffer()));
}
