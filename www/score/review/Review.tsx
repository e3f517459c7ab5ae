// What was understood of the files, with a way to correct each part.
import { computed } from "@preact/signals";
import type { JSX } from "preact";
import type { Plan } from "segfair";
import { countOf } from "../../components/count";
import { Notice } from "../../components/Notice";
import { confirmAndScore, dropped, error, plan, progress, reviewFiles } from "../state";
import { Geometry } from "./Geometry";
import { Notes } from "./Notes";
import { Pairs } from "./Pairs";
import { SideCard } from "./SideCard";
import { Sources } from "./Sources";
import { Tables } from "./Tables";

// Its own signal, so that a tick of progress does not draw all this again.
const isBusy = computed(() => progress.value !== undefined);

function Verdict({ obstacles, questions, case_count, sides }: Plan): JSX.Element {
  return (
    <>
      {obstacles.map((text) => (
        <Notice key={text} tone={sides.length > 0 ? "error" : "info"}>
          {text}.
        </Notice>
      ))}
      {questions.map(({ text }) => (
        <Notice key={text} tone="warning">
          {text}.
        </Notice>
      ))}
      {obstacles.length === 0 && (
        <p class="row">
          <button class="primary" onClick={confirmAndScore}>
            {questions.length > 0 ? "Confirm and score" : "Score"} {countOf(case_count, "case")}
          </button>
          <span class="muted">Check what was understood below, and correct anything first.</span>
        </p>
      )}
    </>
  );
}

export function Review(): JSX.Element | null {
  const current = plan.value;
  if (!current) {
    const wasCancelled = !isBusy.value && !error.value && dropped.value.length > 0;
    return wasCancelled ? <button onClick={reviewFiles}>Read the files again</button> : null;
  }
  return (
    <fieldset class="review" disabled={isBusy.value} aria-label="What was understood">
      {!isBusy.value && <Verdict {...current} />}
      <Notes notes={current.notes} />
      {current.sources.length > 0 && <Sources {...current} />}
      {current.sides.length > 0 && (
        <>
          <h2>Labels</h2>
          <div class="columns">
            {current.sides.map((side) => (
              <SideCard
                key={side.name}
                side={side}
                chosen={current.confirmed.sides?.find((choice) => choice.side === side.name)}
              />
            ))}
          </div>
          <Pairs {...current} />
          <Tables {...current} />
          <Geometry {...current} />
        </>
      )}
    </fieldset>
  );
}
