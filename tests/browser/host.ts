// A static host for the page, on this computer. The tests and the benchmarks share it.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { pageFile } from "./page.ts";

export interface Host {
  origin: string;
  /** Every path that was asked for. */
  requested: string[];
  close: () => void;
}

/** Serves the page at `/`, and one without a policy at every other path. */
export async function hostPage(): Promise<Host> {
  const requested: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    requested.push(url);
    response.writeHead(200, { "content-type": "text/html", "access-control-allow-origin": "*" });
    response.end(url.split("?")[0] === "/" ? readFileSync(pageFile) : "<link rel=icon href=data:,>No policy here.");
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, requested, close: () => void server.close() };
}
