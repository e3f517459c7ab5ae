import type { JSX } from "preact";
import type { BaselineFigures, QualityOptions } from "segfair/internal";
import { formatCount } from "../components/count";
import { Notice } from "../components/Notice";
import { Scroll } from "../components/Scroll";
import * as state from "./state";
import { typeset } from "./typeset";

/** Three cells: generated, real, and the verdict. */
export function BaselineCells({ figures }: { figures: BaselineFigures | undefined }): JSX.Element {
  return (
    <>
      {[figures?.generated, figures?.real].map((side, index) => (
        <td key={index} class="number">
          {typeset(side?.mean)} {side && <span class="muted quality-range">{typeset(side.range)}</span>}
        </td>
      ))}
      <td>{figures && <span class={`quality-verdict ${figures.score.verdict}`}>{figures.verdict}</span>}</td>
    </>
  );
}

function Settings({ options }: { options: QualityOptions }): JSX.Element {
  const fields = [
    ["k", "Neighbours (k)", 1, 100],
    ["draws", "Random splits", 40, 10_000],
    ["baseline_size", "Most samples in a split", 5, 500],
    ["seed", "Seed", 0, 2 ** 32 - 1],
  ] as const;
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    state.setOptions({ ...options, ...Object.fromEntries(fields.map(([key]) => [key, Number(form.get(key))])) });
  }
  return (
    <details>
      <summary>Settings</summary>
      <form class="row quality-settings" onSubmit={onSubmit}>
        {fields.map(([key, label, min, max]) => (
          <label key={key} class="field">
            {label}
            <input type="number" name={key} required min={min} max={max} defaultValue={options[key]} />
          </label>
        ))}
        <button>Apply</button>
      </form>
    </details>
  );
}

export function Scores({ compared: { summary, scores } }: { compared: state.Compared }): JSX.Element {
  const [{ group: whole, scores: withBaseline } = {}] = state.scoredGroups.value;
  const baseline = whole?.baseline;
  const notes = [...summary.notes, ...(whole?.notes ?? [])];
  const atSize = baseline && <span class="muted quality-range">n = {formatCount(baseline.size)}, 95% range</span>;
  return (
    <section>
      <h2>Scores {state.isExample.value && <span class="badge">Synthetic example</span>}</h2>
      <p>
        {formatCount(summary.generated.names.length)} generated samples against {formatCount(summary.real.names.length)}{" "}
        real ones. Features: <strong>{summary.features}</strong>. Distance: {summary.distance}.
      </p>
      <Scroll label="Scores">
        <table class="quality-table">
          <thead>
            <tr>
              <th scope="col">Score</th>
              <th scope="col" class="number">
                Whole sets
              </th>
              <th scope="col" class="number">
                Generated {atSize}
              </th>
              <th scope="col" class="number">
                Real baseline {atSize}
              </th>
              <th scope="col">Verdict</th>
            </tr>
          </thead>
          <tbody>
            {(withBaseline ?? scores).map(({ metric, name, meaning, value, baseline }) => (
              <tr key={metric} data-metric={metric}>
                <th scope="row">
                  {name} <span class="muted quality-range quality-meaning">{meaning}</span>
                </th>
                <td class="number" title={String(summary.scores[metric])}>
                  {typeset(value)}
                </td>
                <BaselineCells figures={baseline} />
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
      {baseline && (
        <p class="note">
          Scores depend on the number of samples. So the real patients were split in two {formatCount(baseline.draws)}{" "}
          times, and one half was scored against {formatCount(baseline.size)} generated samples and against the other
          half. “Like real” means that the generated mean lies in the real range; it does not prove the sets alike.
        </p>
      )}
      {notes.length > 0 && (
        <Notice>
          {notes.map((note) => (
            <div key={note}>{note}.</div>
          ))}
        </Notice>
      )}
      <div class="row quality-saves">
        {(["csv", "json"] as const).map((format) => (
          <button key={format} disabled={!state.report.value} onClick={() => state.saveReport(format)}>
            Save {format.toUpperCase()}
          </button>
        ))}
        {state.sides.map((side) => (
          <button key={side} disabled={state.wasCancelled.value} onClick={() => state.saveSetFeatures(side)}>
            Save {side} features
          </button>
        ))}
      </div>
      <Settings options={summary.options} />
    </section>
  );
}
