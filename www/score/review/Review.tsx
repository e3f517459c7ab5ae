// What was understood of the files, with a way to correct each part.
import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { dropped, error, plan, pooled, progress, readAgain } from "../state";
import { Geometry } from "./Geometry";
import { Labels } from "./Labels";
import { Notes } from "./Notes";
import { Pairs } from "./Pairs";
import { Sources } from "./Sources";
import { Tables } from "./Tables";
import { Verdict } from "./Verdict";

// Its own signal, so that a tick of progress does not draw all this again.
const isBusy = computed(() => progress.value !== undefined);

/** `onBack` is there while the results are those of the present choices. */
export function Review({ onBack }: { onBack: (() => void) | undefined }): JSX.Element | null {
  const current = plan.value;
  if (!current) {
    const wasCancelled = !isBusy.value && !error.value && !pooled.value?.problem && dropped.value.length > 0;
    return wasCancelled ? <button onClick={readAgain}>Read the files again</button> : null;
  }
  return (
    <fieldset class="review" disabled={isBusy.value} aria-label="What was understood">
      {!isBusy.value && <Verdict plan={current} onBack={onBack} />}
      <Notes notes={current.notes} />
      {current.sources.length > 0 && <Sources plan={current} />}
      {current.sides.length > 0 && (
        <>
          <Labels {...current} />
          <Pairs {...current} />
          <Tables {...current} />
          <Geometry {...current} />
        </>
      )}
    </fieldset>
  );
}
