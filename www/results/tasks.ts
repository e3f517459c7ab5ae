// Runs in a worker, which holds one study at a time.
import type * as core from "segfair";
import { StudyAnalyser } from "segfair";

let held: StudyAnalyser | undefined;

export function holdStudy(study: core.Study): void {
  held?.free();
  held = undefined;
  held = new StudyAnalyser(study);
}

export type Question = Exclude<keyof StudyAnalyser, "free" | symbol>;

export function askStudy(question: Question, args: unknown[]): unknown {
  if (!held) throw new Error("The worker holds no study.");
  return (held[question] as (...args: unknown[]) => unknown)(...args);
}
