import { useEffect, useState } from "preact/hooks";
import { reportProblem } from "./state";

/** The latest answer to a question, which is asked again whenever `inputs` change. */
export function useAnswer<Answer>(question: () => Promise<Answer>, inputs: unknown[]): Answer | undefined {
  return useDatedAnswer(question, inputs).answer;
}

/** The same, and whether it is the answer for the present inputs. */
export function useDatedAnswer<Answer>(
  question: () => Promise<Answer>,
  inputs: unknown[],
): { answer?: Answer; isUpToDate: boolean } {
  const [latest, setLatest] = useState<{ answer: Answer; inputs: unknown[] }>();
  useEffect(() => {
    let isCurrent = true;
    question().then(
      (answer) => isCurrent && setLatest({ answer, inputs }),
      (thrown) => isCurrent && reportProblem(thrown),
    );
    return () => (isCurrent = false);
  }, inputs);
  return {
    answer: latest?.answer,
    isUpToDate: latest?.inputs.every((input, index) => input === inputs[index]) ?? false,
  };
}
