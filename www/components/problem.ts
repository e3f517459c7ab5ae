// The core says what is wrong and which choice settles it. These are the page's words for that.
import type { Problem, Remedy } from "segfair/internal";

const advice: Record<Remedy["kind"], string> = {
  roles: "Say what each set holds",
  missing: "Say what becomes of a case without a prediction",
  labels: "Say what each value means",
  threshold: "Set a threshold",
  axes: "Say what each array is",
  key: "Say which array is the mask",
  resize: "Say how predictions of another size are fitted",
  place: "Say how predictions of another size are fitted",
  side_threshold: "Give one set its own threshold",
  anatomy: "Say whether the masks are of eyes",
  ignore_label: "Have that label ignored",
  same_structures: "Give one name to what is the same",
  doubt: "Check how the files were read",
  transpose: "Say which way the arrays’ axes run",
  ignore_geometry: "If only its header is wrong, have the predictions’ headers ignored",
  spacing: "Give the spacing",
  id_column: "Say which column holds the case ids",
  table: "Correct the table, or leave it out",
  patient: "Say which cases come from one patient",
  rename: "Give one name to what is the same",
  sites: "If these are different patients, say that each table is a site",
};

/** The file and the cause, for where the remedy stands beside them as a control. */
export function causeOf({ file, cause }: Problem): string {
  return file ? `${file}: ${cause}` : cause;
}

export function adviceOn({ kind }: Remedy): string {
  return advice[kind];
}

export class ProblemError extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.remedy ? `${causeOf(problem)}. ${adviceOn(problem.remedy)}` : causeOf(problem));
    this.problem = problem;
  }
}
