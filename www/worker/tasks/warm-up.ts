// Runs in a worker. Browsers compile a function on its first call and optimise it after many, which would take longer
// than a short run itself. Workers share compiled code, so one of them gets it ready on synthetic masks.
import { exampleCohort, MaskCohort, scoreBatch, StudyAnalyser } from "segfair/internal";
import { byteSource } from "../byte-source";

const caseCount = 12;

let zip: Uint8Array | undefined;

export function warmUpScoring(): void {
  const bytes = (zip ??= exampleCohort(caseCount, 0));
  const source = byteSource(new Map([[0, { size: bytes.length, windows: [{ offset: 0, bytes }] }]]));
  const cohort = new MaskCohort([{ handle: 0, path: "masks.zip" }], source);
  cohort.plan({ expect_optic: true });
  cohort.record(0, scoreBatch(cohort.batch(0, caseCount).payload, source));
  const analyser = new StudyAnalyser(cohort.study({}));
  analyser.summary({});
  analyser.free();
  cohort.free();
}
