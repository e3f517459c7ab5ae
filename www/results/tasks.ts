// Runs in a worker, which holds one study at a time.
import { StudyAnalyser } from "segfair";
import type { PackedStudy } from "./packed";

let held: StudyAnalyser | undefined;

export function holdStudy({ withoutScores, statuses, measures }: PackedStudy): void {
  held?.free();
  held = undefined;
  held = StudyAnalyser.fromPacked(withoutScores, statuses, [...measures.keys()], [...measures.values()]);
}

export type Question = Exclude<keyof StudyAnalyser, "free" | symbol>;

export function askStudy(question: Question, args: unknown[]): unknown {
  if (!held) throw new Error("The worker holds no study.");
  return (held[question] as (...args: unknown[]) => unknown)(...args);
}
