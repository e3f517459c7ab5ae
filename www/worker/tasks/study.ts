// Runs in a worker, which holds one study at a time.
import { type Study, StudyAnalyser } from "segfair/internal";

let held: StudyAnalyser | undefined;

export function holdStudy(study: Study): void {
  held?.free();
  held = undefined;
  held = new StudyAnalyser(study);
}

export type StudyQuery = Exclude<keyof StudyAnalyser, "free" | symbol>;

export function askStudy(query: StudyQuery, args: unknown[]): unknown {
  if (!held) throw new Error("The worker holds no study.");
  return (held[query] as (...args: unknown[]) => unknown)(...args);
}
