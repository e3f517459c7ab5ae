import type { Study, StudyAnalyser } from "segfair/internal";
import { CoreWorker, WorkerCrashed } from "../../worker/bridge";
import type { StudyQuery } from "../../worker/tasks/study";

/** A worker that is sent a study once, and then answers questions about it. */
export class StudyWorker {
  #worker = new CoreWorker();
  #held: { study: Study; loaded: Promise<void> } | undefined;

  /** Starts the worker early, so that the first table does not wait for it. */
  async warmUp(): Promise<void> {
    await this.#worker.call("version");
  }

  async ask<Name extends StudyQuery>(
    study: Study,
    query: Name,
    ...args: Parameters<StudyAnalyser[Name]>
  ): Promise<ReturnType<StudyAnalyser[Name]>> {
    if (this.#held?.study !== study) this.#held = { study, loaded: this.#worker.call("holdStudy", study) };
    try {
      const [, answer] = await Promise.all([this.#held.loaded, this.#worker.call("askStudy", query, args)]);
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
