import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { AnalysisOptions, ColumnChoice, Estimates, PatientSource } from "segfair";
import { analysisOptions, choose } from "./state";
import { Select } from "./Select";

interface Props {
  estimates: Estimates;
  options: Required<AnalysisOptions>;
}

const sameAttribute = (a: string[], b: string[]): boolean => JSON.stringify(a) === JSON.stringify(b);

function Chip(props: { label: string; checked: boolean; disabled?: boolean; onToggle: () => void }): JSX.Element {
  return (
    <label class="chip">
      <input type="checkbox" checked={props.checked} disabled={props.disabled} onChange={props.onToggle} />
      {props.label}
    </label>
  );
}

function BinEdges({ column, options }: { column: ColumnChoice; options: Required<AnalysisOptions> }): JSX.Element {
  function onChange({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    // A comma between digits could be a decimal comma or a separator, so only whole numbers are split at it.
    const isAmbiguous = /\d,\d/.test(input.value) && !column.bin_edges?.every(Number.isInteger);
    const edges = input.value
      .split(/[\s,;]+/)
      .filter(Boolean)
      .map(Number);
    const isValid = !isAmbiguous && edges.every(Number.isFinite);
    input.setCustomValidity(isValid ? "" : "Give numbers with decimal points and spaces between them, as in 50 62.5");
    if (!input.reportValidity()) return;
    const others = options.bins.filter((bins) => bins.column !== column.name);
    choose({ bins: edges.length > 0 ? [...others, { column: column.name, edges }] : others });
  }
  const text = column.bin_edges?.join(", ");
  return (
    <label class="inline-field">
      Split {column.name} at <input key={text} size={12} defaultValue={text} onChange={onChange} />
    </label>
  );
}

function Intersection({ names, onAdd }: { names: string[]; onAdd: (attribute: string[]) => void }): JSX.Element {
  const chosen = useSignal([0, 1]);
  const pair = chosen.value.map((index) => names[index] ?? "");
  return (
    <span class="inline-field">
      {["First attribute to intersect", "Second attribute to intersect"].map((label, side) => (
        <>
          {side === 1 && "×"}
          <select
            aria-label={label}
            value={pair[side]}
            onChange={({ currentTarget }) =>
              (chosen.value = chosen.value.map((old, own) => (own === side ? currentTarget.selectedIndex : old)))
            }
          >
            {names.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </>
      ))}
      <button disabled={pair[0] === pair[1]} onClick={() => onAdd(pair)}>
        Intersect
      </button>
    </span>
  );
}

function Groups({ estimates, options }: Props): JSX.Element {
  const attributes = options.attributes ?? [];
  const names = estimates.columns.filter((column) => column.can_group).map(({ name }) => name);
  const isChosen = (attribute: string[]): boolean => attributes.some((chosen) => sameAttribute(chosen, attribute));
  const without = (attribute: string[]): string[][] => attributes.filter((chosen) => !sameAttribute(chosen, attribute));
  const offered = [
    ...names.map((name) => [name]),
    ...attributes.filter(([name = "", more]) => more ?? !names.includes(name)),
  ];
  if (offered.length === 0) return <p class="muted">Add a table of the cases’ attributes to compare groups.</p>;
  return (
    <div class="row">
      <div class="row" role="group" aria-label="Group by">
        <strong>Group by</strong>
        {offered.map((attribute) => (
          <Chip
            key={JSON.stringify(attribute)}
            label={attribute.join(" × ")}
            checked={isChosen(attribute)}
            onToggle={() =>
              choose({ attributes: isChosen(attribute) ? without(attribute) : [...attributes, attribute] })
            }
          />
        ))}
      </div>
      {estimates.columns
        .filter(({ name, bin_edges }) => bin_edges && attributes.flat().includes(name))
        .map((column) => (
          <BinEdges key={column.name} column={column} options={options} />
        ))}
      {names.length > 1 && (
        <Intersection names={names} onAdd={(pair) => choose({ attributes: [pair, ...without(pair)] })} />
      )}
    </div>
  );
}

function WholeNumber(props: { label: string; value: number; onValue: (value: number) => void }): JSX.Element {
  return (
    <label class="field">
      {props.label}
      <input
        key={props.value}
        type="number"
        required
        min={0}
        max={2 ** 32 - 1}
        defaultValue={props.value}
        onChange={({ currentTarget: input }) => input.reportValidity() && props.onValue(input.valueAsNumber)}
      />
    </label>
  );
}

function Conventions({ estimates: { columns, metrics, overview }, options }: Props): JSX.Element {
  const followsFairseg = options.empty_masks === "fairseg";
  const patientSources: [PatientSource, string][] = [
    ["none", "Every case is another patient"],
    ["ids", "Case id without eye, visit or slice"],
    ...columns.map(({ name }): [PatientSource, string] => [{ column: name }, `Column “${name}”`]),
  ];
  return (
    <details>
      <summary>Metrics, patients and conventions</summary>
      <div class="row" role="group" aria-label="Metrics">
        {metrics.map(([metric, label]) => {
          const others = options.metrics.filter((chosen) => chosen !== metric);
          const checked = others.length < options.metrics.length;
          const onToggle = (): void => choose({ metrics: checked ? others : [...others, metric] });
          return (
            <Chip key={metric} label={label} checked={checked} disabled={others.length === 0} onToggle={onToggle} />
          );
        })}
      </div>
      <div class="row">
        <Select
          label="Patients"
          value={options.patient}
          choices={patientSources}
          onValue={(patient) => choose({ patient })}
        />
        <Select
          label="Equity formula"
          value={options.equity}
          choices={[
            ["sd", "Sample SD (FairDiff)"],
            ["sum", "Sum of differences (FairSeg)"],
            ["population-sd", "Population SD (FairMedFM)"],
          ]}
          onValue={(equity) => choose({ equity })}
        />
        <Select
          label="HD95 variant"
          value={followsFairseg ? "pooled" : options.hd95}
          disabled={followsFairseg || overview.hd95_unstated}
          choices={[
            ["max", "Max (MONAI)"],
            ["pooled", "Pooled (MedPy)"],
            ["surfel", "Surfel (DeepMind)"],
          ]}
          onValue={(hd95) => choose({ hd95 })}
        />
        <Select
          label="Empty masks"
          value={options.empty_masks}
          choices={[
            ["penalise", "Failures get the worst score"],
            ["fairseg", "As FairSeg’s script"],
          ]}
          onValue={(rule) => choose({ empty_masks: rule })}
        />
        <Select
          label="Baseline"
          value={options.baseline}
          choices={overview.methods.map((method) => [method, method])}
          onValue={(baseline) => choose({ baseline })}
        />
        <WholeNumber label="Resamples" value={options.resamples} onValue={(resamples) => choose({ resamples })} />
        <WholeNumber label="Seed" value={options.seed} onValue={(seed) => choose({ seed })} />
      </div>
    </details>
  );
}

export function Controls({ estimates }: { estimates: Estimates }): JSX.Element {
  const filledIn = estimates.overview.options as Required<AnalysisOptions>;
  const asked = analysisOptions.value;
  // A choice shows at once. What was left to the core shows as the core settled it.
  const options = {
    ...filledIn,
    ...asked,
    attributes: asked.attributes ?? filledIn.attributes,
    baseline: asked.baseline ?? filledIn.baseline,
    metrics: asked.metrics?.length ? asked.metrics : filledIn.metrics,
    patient: asked.patient && asked.patient !== "auto" ? asked.patient : filledIn.patient,
  };
  return (
    <div class="panel analysis-controls">
      <Groups estimates={estimates} options={options} />
      <Conventions estimates={estimates} options={options} />
    </div>
  );
}
