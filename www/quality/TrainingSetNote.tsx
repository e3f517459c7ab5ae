import type { JSX } from "preact";
import { Notice } from "../components/Notice";
import { lacksTrainingSet } from "./state";

/** Finding no copies of some other set must not read as an all-clear for a model. */
export function TrainingSetNote(): JSX.Element | null {
  if (!lacksTrainingSet.value) return null;
  return (
    <Notice tone="warning">
      <strong>Not checked here for copies of the model’s training masks.</strong> This view looks for copies of the real
      set, and no real set here is known to be the one that the model was trained on.
    </Notice>
  );
}
