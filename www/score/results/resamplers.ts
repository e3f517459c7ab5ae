import type { AnalysisOptions, FinishedTask, KeyedTask, Study } from "segfair/internal";
import { workerCount } from "../../worker/pool";
import { StudyWorker } from "./study-worker";

/** Each worker holds its own copy of the study. Together they get about this much, however many cores there are. */
const budgetBytes = 200e6;
/** Up to this size, finishing an outdated task is quicker than sending the study to a new worker. */
const maxScoresToWaitFor = 150_000;

/** As measured: the worker itself, the scores, and the room that resampling takes. */
function workerBytes({ scores, case_ids, methods }: Study): number {
  return 25e6 + 150 * scores.status.length + 600 * case_ids.length * methods.length;
}

interface Slot {
  worker: StudyWorker;
  task?: KeyedTask;
}

/** The workers that run an analysis's tasks, one each at a time. */
export class Resamplers {
  #slots: Slot[] = [];

  /** Gives each idle worker the next task that none has. Each promise resolves once its result has been recorded. */
  start(
    study: Study,
    options: AnalysisOptions,
    tasks: KeyedTask[],
    record: (finished: FinishedTask) => Promise<void>,
  ): Promise<void>[] {
    const scoreCount = study.scores.status.length;
    const isSame = (a: KeyedTask | undefined, b: KeyedTask): boolean => a?.key === b.key;
    const isOutdated = ({ task }: Slot): boolean => !!task && !tasks.some((wanted) => isSame(task, wanted));
    if (scoreCount > maxScoresToWaitFor) this.#stop(isOutdated);
    const count = Math.min(tasks.length, workerCount(), Math.max(1, Math.floor(budgetBytes / workerBytes(study))));
    while (this.#slots.length < count) this.#slots.push({ worker: new StudyWorker() });

    const run = async (slot: Slot, task: KeyedTask): Promise<void> => {
      slot.task = task;
      try {
        await record(await slot.worker.ask(study, "run", options, task));
      } finally {
        slot.task = undefined;
      }
    };
    return this.#slots.flatMap((slot) => {
      const next = slot.task ? undefined : tasks.find((task) => !this.#slots.some((other) => isSame(other.task, task)));
      return next ? [run(slot, next)] : [];
    });
  }

  stop(): void {
    this.#stop(() => true);
  }

  #stop(isToStop: (slot: Slot) => boolean): void {
    for (const { worker } of this.#slots.filter(isToStop)) worker.stop();
    this.#slots = this.#slots.filter((slot) => !isToStop(slot));
  }
}
