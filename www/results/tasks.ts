// Runs in a worker, which holds one study at a time.
import { type PackedStudy, StudyAnalyser } from "segfair";

let held: StudyAnalyser | undefined;

export function holdStudy({ outline, statuses, fields, values }: PackedStudy): void {
  held?.free();
  held = undefined;
  held = StudyAnalyser.fromPacked(outline, statuses, fields, values);
}

export type Question = Exclude<keyof StudyAnalyser, "free" | symbol>;

export function askStudy(question: Question, args: unknown[]): unknown {
  if (!held) throw new Error("The worker holds no study.");
  return (held[question] as (...args: unknown[]) => unknown)(...args);
}
