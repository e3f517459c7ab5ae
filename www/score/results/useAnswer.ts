import { useEffect, useState } from "preact/hooks";
import { reportProblem } from "./state";

/** The latest answer to a question, which is asked again whenever `inputs` change. */
export function useAnswer<Answer>(question: () => Promise<Answer>, inputs: unknown[]): Answer | undefined {
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    let isCurrent = true;
    question().then(
      (found) => isCurrent && setAnswer(found),
      (thrown) => isCurrent && reportProblem(thrown),
    );
    return () => (isCurrent = false);
  }, inputs);
  return answer;
}
