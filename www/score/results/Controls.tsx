import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { AnalysisOptions, ColumnChoice, Estimates } from "segfair/internal";
import { Checkbox, toggled } from "../../components/Checkbox";
import { Input, WholeNumber } from "../../components/Input";
import { patientOptions } from "../../components/patients";
import { named, Select } from "../../components/Select";
import { GroupEditor, withoutGroupChoices } from "./GroupEditor";
import { analysisOptions, choose } from "./state";

interface Props {
  estimates: Estimates;
  options: Required<AnalysisOptions>;
}

const sameAttribute = (a: string[], b: string[]): boolean => JSON.stringify(a) === JSON.stringify(b);

const edgesIn = (text: string): number[] =>
  text
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map(Number);

function BinEdges({ column, options }: { column: ColumnChoice; options: Required<AnalysisOptions> }): JSX.Element {
  function problemWith(text: string): string | undefined {
    const edges = edgesIn(text);
    // One comma between digits may be a decimal comma or a separator.
    if (/(^|[\s;])-?\d+,\d+($|[\s;]|,\s)/.test(text) || !edges.every(Number.isFinite)) {
      return "Give numbers with decimal points and spaces between them, as in 50 62.5";
    }
    return edges.every((edge, index) => edge > (edges[index - 1] ?? -Infinity))
      ? undefined
      : "Give the edges from low to high";
  }
  function onChange(text: string): void {
    const edges = edgesIn(text);
    const others = options.bins.filter((bins) => bins.column !== column.name);
    const bins = edges.length > 0 ? [...others, { column: column.name, edges }] : others;
    choose({ bins, ...withoutGroupChoices(column.name) });
  }
  return (
    <label class="inline-field">
      Split {column.name} at{" "}
      <Input size={12} value={column.bin_edges?.join(", ") ?? ""} {...{ problemWith, onChange }} />
    </label>
  );
}

function Intersection({ names, onAdd }: { names: string[]; onAdd: (attribute: string[]) => void }): JSX.Element {
  const chosen = useSignal([0, 1]);
  const pair = chosen.value.map((index) => names[index] ?? "");
  const select = (side: number, label: string): JSX.Element => (
    <Select
      hideLabel
      label={label}
      value={pair[side] ?? ""}
      options={named(names)}
      onChange={(name) => (chosen.value = chosen.value.with(side, names.indexOf(name)))}
    />
  );
  return (
    <span class="inline-field">
      {select(0, "First attribute to intersect")}×{select(1, "Second attribute to intersect")}
      <button disabled={pair[0] === pair[1]} onClick={() => onAdd(pair)}>
        Intersect
      </button>
    </span>
  );
}

function Groups({ estimates, options }: Props): JSX.Element | null {
  const attributes = options.attributes ?? [];
  const names = estimates.columns.filter((column) => column.can_group).map(({ name }) => name);
  const isChosen = (attribute: string[]): boolean => attributes.some((chosen) => sameAttribute(chosen, attribute));
  const without = (attribute: string[]): string[][] => attributes.filter((chosen) => !sameAttribute(chosen, attribute));
  const offered = [
    ...names.map((name) => [name]),
    ...attributes.filter(([name = "", more]) => more ?? !names.includes(name)),
  ];
  if (estimates.columns.length === 0) return null;
  if (offered.length === 0) return <p class="muted">None of the case table’s columns can form groups.</p>;
  return (
    <div class="row">
      <div class="row" role="group" aria-label="Group by">
        <strong>Group by</strong>
        {offered.map((attribute) => (
          <Checkbox
            key={JSON.stringify(attribute)}
            class="chip"
            checked={isChosen(attribute)}
            onChange={(isOn) => choose({ attributes: isOn ? [...attributes, attribute] : without(attribute) })}
          >
            {attribute.join(" × ")}
          </Checkbox>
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

function Conventions({ estimates: { columns, metrics, overview }, options }: Props): JSX.Element {
  const followsFairseg = options.empty_masks === "fairseg";
  return (
    <details>
      <summary>Metrics, patients and conventions</summary>
      <div class="row" role="group" aria-label="Metrics">
        {metrics.map(([metric, label]) => (
          <Checkbox
            key={metric}
            class="chip"
            checked={options.metrics.includes(metric)}
            disabled={options.metrics.every((chosen) => chosen === metric)}
            onChange={(isOn) => choose({ metrics: toggled(options.metrics, metric, isOn) })}
          >
            {label}
          </Checkbox>
        ))}
      </div>
      <div class="row">
        <Select
          label="Patients"
          value={options.patient}
          options={patientOptions(columns.map(({ name }) => name))}
          onChange={(patient) => choose({ patient })}
        />
        <Select
          label="Equity formula"
          value={options.equity}
          options={[
            ["sd", "Sample SD (FairDiff)"],
            ["sum", "Sum of differences (FairSeg)"],
            ["population-sd", "Population SD (FairMedFM)"],
          ]}
          onChange={(equity) => choose({ equity })}
        />
        <Select
          label="HD95 variant"
          value={followsFairseg ? "pooled" : options.hd95}
          disabled={followsFairseg || overview.hd95_unstated}
          options={[
            ["max", "Max (MONAI)"],
            ["pooled", "Pooled (MedPy)"],
            ["surfel", "Surfel (DeepMind)"],
          ]}
          onChange={(hd95) => choose({ hd95 })}
        />
        <Select
          label="Empty masks"
          value={options.empty_masks}
          options={[
            ["penalise", "Failures get the worst score"],
            ["fairseg", "As FairSeg’s script"],
          ]}
          onChange={(rule) => choose({ empty_masks: rule })}
        />
        {overview.methods.length > 1 && (
          <Select
            label="Baseline"
            value={options.baseline}
            options={named(overview.methods)}
            onChange={(baseline) => choose({ baseline })}
          />
        )}
        <WholeNumber label="Resamples" value={options.resamples} onChange={(resamples) => choose({ resamples })} />
        <WholeNumber label="Seed" value={options.seed} onChange={(seed) => choose({ seed })} />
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
      <GroupEditor
        columns={estimates.columns.filter(
          ({ name, can_group }) => can_group && options.attributes?.flat().includes(name),
        )}
      />
      <Conventions estimates={estimates} options={options} />
    </div>
  );
}
