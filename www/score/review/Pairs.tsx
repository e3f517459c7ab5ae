import type { JSX } from "preact";
import type { Plan, Unmatched } from "segfair/internal";
import { countOf } from "../../components/count";
import { Scroll, ShortList } from "../../components/Scroll";
import { choices, choose } from "../state";
import { MissingChoice } from "./MissingChoice";
import { Section } from "./Section";

const listedUnmatched = 50;
const suggestedIds = 500;

function pairByHand(method: string, truth_id: string, pred_id: string): void {
  const others = (choices.value.pairs ?? []).filter((pair) => pair.method !== method || pair.truth_id !== truth_id);
  choose({ pairs: pred_id ? [...others, { method, truth_id, pred_id }] : others });
}

function Leftovers({ method, truth_ids, pred_ids, listId }: Unmatched & { listId: string }): JSX.Element {
  return (
    <div>
      <p>
        <b>{method}</b> lacks {countOf(truth_ids.length, "case")}
        {pred_ids.length > 0 && `, and has ${countOf(pred_ids.length, "prediction")} without a case`}.
      </p>
      <datalist id={listId}>
        {pred_ids.slice(0, suggestedIds).map((id) => (
          <option key={id} value={id} />
        ))}
      </datalist>
      {truth_ids.length > 0 && (
        <ShortList label={`Cases that ${method} lacks`}>
          {truth_ids.slice(0, listedUnmatched).map((id) => (
            <li key={id} class="label-field">
              <code>{id}</code>
              {pred_ids.length > 0 && (
                <input
                  aria-label={`Prediction of ${method} for ${id}`}
                  placeholder="pair with…"
                  list={listId}
                  onChange={({ currentTarget }) => pairByHand(method, id, currentTarget.value)}
                />
              )}
            </li>
          ))}
        </ShortList>
      )}
    </div>
  );
}

export function Pairs({ pairs, methods, unmatched, case_count, confirmed }: Plan): JSX.Element {
  return (
    <Section title="Pairs">
      {unmatched.map((leftovers, index) => (
        <Leftovers key={leftovers.method} listId={`spare-predictions-${index}`} {...leftovers} />
      ))}
      {confirmed.missing && (
        <p>
          <MissingChoice
            value={choices.value.missing ?? confirmed.missing}
            onChange={(missing) => choose({ missing })}
          />
        </p>
      )}
      {Boolean(confirmed.pairs?.length) && (
        <p>
          <button class="link" onClick={() => choose({ pairs: [] })}>
            Undo the pairs made by hand
          </button>
        </p>
      )}
      <div class="pairs">
        <Scroll label="Pairs">
          <table>
            <thead>
              <tr>
                {["Case", "Truth", ...methods].map((name) => (
                  <th key={name}>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {pairs.map(({ id, files }) => (
                <tr key={id}>
                  <th scope="row">{id}</th>
                  {files.map((names, side) => (
                    <td key={side}>{names.join(", ") || <i>none</i>}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </Scroll>
      </div>
      {case_count > pairs.length && <p class="muted">{countOf(case_count, "case")} in all.</p>}
    </Section>
  );
}
