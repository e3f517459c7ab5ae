// The Python package on arrays that are already in memory, beside exacta and MONAI in one process.
import { buildPythonPackage } from "../scripts/python.ts";
import { flags, report, runPeer, seed } from "./harness.ts";

interface Row {
  job: string;
  ms: number;
  peer?: { name: string; ms: number };
}

export default function python(): Promise<void> {
  const site = buildPythonPackage(flags.profile);
  const { rows, remarks } = runPeer<{ rows: Row[]; remarks: string[] }>("in_memory.py", [site, String(seed)]);
  for (const { job, ms, peer } of rows) report(job, "Python package", { ms }, peer);
  for (const remark of remarks) console.log(`| ${remark} | Python package | | | | |`);
  return Promise.resolve();
}
