// A study as a few arrays: copying one object for each score to every worker is slow, and takes far more memory.
import type { Measures, Status, Study } from "segfair";

export interface PackedStudy {
  withoutScores: Study;
  statuses: Status[];
  /** NaN stands for no value. */
  measures: Map<string, Float64Array>;
}

const packedStudies = new WeakMap<Study, PackedStudy>();

function pack({ scores, ...rest }: Study): PackedStudy {
  const measures = new Map<string, Float64Array>();
  scores.forEach((score, index) => {
    for (const name in score.measures) {
      const value = score.measures[name as keyof Measures];
      if (value == null) continue;
      const values = measures.get(name) ?? new Float64Array(scores.length).fill(NaN);
      values[index] = value;
      measures.set(name, values);
    }
  });
  return { withoutScores: { ...rest, scores: [] }, statuses: scores.map(({ status }) => status), measures };
}

export function packed(study: Study): PackedStudy {
  const found = packedStudies.get(study) ?? pack(study);
  packedStudies.set(study, found);
  return found;
}
