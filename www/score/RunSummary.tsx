// What stands between the files and the tables: how they were read, and every case that failed.
import type { JSX } from "preact";
import type { FailedCase } from "segfair/internal";
import { countOf } from "../components/count";
import { Notice } from "../components/Notice";
import { adviceOn } from "../components/problem";
import { ShortList } from "../components/Scroll";
import { CaseTableZone } from "./CaseTableZone";
import { study } from "./results/state";
import { MissingChoice } from "./review/MissingChoice";
import { Notes } from "./review/Notes";
import { RemedyLink } from "./review/RemedyLink";
import * as state from "./state";

const listedFailures = 100;

function Failures({ failed }: { failed: FailedCase[] }): JSX.Element {
  const isMissed = failed.some(({ scored_as_missed }) => scored_as_missed);
  return (
    <Notice tone="warning">
      <strong>{countOf(new Set(failed.map(({ id }) => id)).size, "case")} could not be scored as given.</strong>
      <ShortList label="Failed cases">
        {failed.slice(0, listedFailures).map(({ id, method, cause, remedy, scored_as_missed }) => (
          <li key={`${id} ${method}`}>
            <b>{id}</b> is {scored_as_missed ? "scored as missed" : "left out"}. {cause}
            {remedy && state.plan.value && (
              <>
                . {adviceOn(remedy)}. <RemedyLink remedy={remedy} />
              </>
            )}
          </li>
        ))}
        {failed.length > listedFailures && <li>The per-case download lists the rest.</li>}
      </ShortList>
      {failed.some(({ method }) => method !== undefined) && (
        <MissingChoice value={isMissed ? "zero" : "skip"} onChange={state.decideMissing} />
      )}
    </Notice>
  );
}

export function RunSummary(): JSX.Element | null {
  const [scored, plan] = [study.value, state.plan.value];
  if (!scored) return null;
  const truth = plan?.sources
    .filter(({ role }) => role === "truth")
    .map(({ name, mask_count, example }) => (mask_count === 1 ? example : name));
  return (
    <section aria-label="How the files were read">
      <p class="row">
        {plan && (
          <>
            <span>
              Scored <b>{scored.methods.join(", ")}</b> against <b>{truth?.join(", ")}</b>, for{" "}
              {scored.structures.length > 6 ? countOf(scored.structures.length, "label") : scored.structures.join(", ")}
              .
            </span>
            <button class="link" onClick={() => (state.isReviewing.value = true)}>
              Review how the files were read
            </button>
          </>
        )}
        <button class="link" onClick={() => void state.saveSettings().catch(state.reportError)}>
          Save settings
        </button>
      </p>
      {state.replayDifference.value && <Notice tone="warning">{state.replayDifference.value}.</Notice>}
      {scored.failed_cases.length > 0 && <Failures failed={scored.failed_cases} />}
      <Notes notes={scored.notes} />
      {scored.attributes.length === 0 && scored.case_ids.length > 1 && <CaseTableZone />}
    </section>
  );
}
