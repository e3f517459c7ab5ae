import type { PackedStudy, StudyAnalyser } from "segfair";
import { CoreWorker, WorkerCrashed } from "../worker/bridge";
import type { Question } from "./tasks";

/** A worker that is sent a study once, and then answers questions about it. */
export class StudyWorker {
  #worker = new CoreWorker();
  #held: { study: PackedStudy; loaded: Promise<void> } | undefined;

  /** Starts the worker early, so that the first table does not wait for it. */
  async warmUp(): Promise<void> {
    await this.#worker.call("version");
  }

  async ask<Name extends Question>(
    study: PackedStudy,
    question: Name,
    ...args: Parameters<StudyAnalyser[Name]>
  ): Promise<ReturnType<StudyAnalyser[Name]>> {
    if (this.#held?.study !== study) this.#held = { study, loaded: this.#worker.call("holdStudy", study) };
    try {
      const [, answer] = await Promise.all([this.#held.loaded, this.#worker.call("askStudy", question, args)]);
      return answer as ReturnType<StudyAnalyser[Name]>;
    } catch (thrown) {
      if (thrown instanceof WorkerCrashed) this.#held = undefined;
      throw thrown;
    }
  }

  stop(): void {
    if (!this.#held) return;
    this.#held = undefined;
    this.#worker.stop();
  }
}
