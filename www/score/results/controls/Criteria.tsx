// What a model has to meet.
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { Criterion, CriterionKind } from "segfair/internal";
import { OptionalNumber } from "../../../components/Input";
import { named, type Option, Select } from "../../../components/Select";
import { choose } from "../state";
import type { ControlProps } from "./options";

export function Criteria({
  summary: { overview, metrics, demands, parts },
  chosen,
  options,
}: ControlProps): JSX.Element {
  const draft = useSignal<Partial<Criterion>>({});
  const { kind = "floor", metric = options.metrics[0] ?? "dice", structure, limit } = draft.value;
  const set = (change: Partial<Criterion>): unknown => (draft.value = { ...draft.value, ...change });
  // Those on show, so that a criterion that was refused is not carried along.
  const criteria = chosen.criteria ?? [];
  const kinds: Option<CriterionKind>[] = [["floor", "Every group’s mean is no worse than"]];
  if (parts.length > 1) kinds.push(["gap", "The gap is at most"]);
  if (overview.methods.length > 1) kinds.push(["drop", "The drop from the baseline is at most"]);
  function add(event: Event): void {
    event.preventDefault();
    const typed = draft.peek().limit;
    if (typed !== undefined) choose({ criteria: [...criteria, { kind, metric, structure, limit: typed }] });
  }
  return (
    <>
      <form class="row criterion" aria-label="New criterion" onSubmit={add}>
        <Select label="Metric" value={metric} options={metrics} onChange={(own) => set({ metric: own })} />
        {overview.structures.length > 1 && (
          <Select
            label="Structure"
            value={structure}
            options={[[undefined, "Each structure"], ...named(overview.structures)]}
            onChange={(own) => set({ structure: own })}
          />
        )}
        <Select label="Criterion" value={kind} options={kinds} onChange={(own) => set({ kind: own })} />
        <OptionalNumber label="Limit" required min={0} value={limit} onChange={(own) => set({ limit: own })} />
        <button>Add</button>
      </form>
      {demands.map((demand, index) => (
        <p key={index} class="row">
          Required: {demand}.
          <button
            class="link"
            aria-label={`Remove: ${demand}`}
            onClick={() => choose({ criteria: criteria.toSpliced(index, 1) })}
          >
            Remove
          </button>
        </p>
      ))}
      {overview.methods.length > 1 && (
        <div class="row">
          <Select<string | undefined>
            label="Method to judge"
            value={options.judged}
            options={[[undefined, "All"], ...named(overview.methods)]}
            onChange={(judged) => choose({ judged })}
          />
        </div>
      )}
    </>
  );
}
