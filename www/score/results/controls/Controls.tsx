import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { AnalysisOptions } from "segfair/internal";
import { Checkbox, toggled } from "../../../components/Checkbox";
import { analysisOptions, choose, focus, type Shown } from "../state";
import { ColumnPicker } from "./ColumnPicker";
import { Conventions } from "./Conventions";
import { Criteria } from "./Criteria";
import type { ControlProps } from "./options";
import { Regrouping } from "./Regrouping";

const nameOf = (attribute: string[]): string => attribute.join(" × ");

function Groups({ columns, options }: ControlProps): JSX.Element | null {
  const attributes = options.attributes ?? [];
  const groupable = columns.filter(({ can_group }) => can_group).map(({ name }) => name);
  const names = [...new Set([...groupable, ...attributes.map(nameOf)])];
  if (columns.length === 0) return null;
  if (names.length === 0) return <p class="muted">None of the case table’s columns can form groups.</p>;
  function onChange(name: string, isOn: boolean): void {
    const others = attributes.filter((attribute) => nameOf(attribute) !== name);
    choose({ attributes: isOn ? [...others, [name]] : others });
    if (isOn) focus.value = { ...focus.value, attribute: name };
  }
  return <ColumnPicker label="Group by" names={names} chosen={attributes.map(nameOf)} onChange={onChange} />;
}

function Adjusting({ columns, options }: ControlProps): JSX.Element {
  return (
    <>
      <ColumnPicker
        label="Hold equal"
        names={[
          ...new Set([...columns.filter(({ can_group }) => can_group).map(({ name }) => name), ...options.adjust]),
        ]}
        chosen={options.adjust}
        onChange={(name, isOn) => choose({ adjust: toggled(options.adjust, name, isOn) })}
      />
      <p class="note">
        Each gap is then also given as if the groups were alike in these. That shows what goes with it, not what causes
        it.
      </p>
    </>
  );
}

export function Controls(shown: Shown): JSX.Element {
  const open = useSignal<string>();
  const { overview } = shown.summary;
  const filledIn = overview.options as Required<AnalysisOptions>;
  const asked = analysisOptions.value;
  // A choice shows at once. What was left to the core, or is spelled by it, shows as the core settled it.
  const settled = { ...filledIn, ...asked, ...(asked === shown.chosen && filledIn) };
  const options = {
    ...settled,
    attributes: settled.attributes ?? filledIn.attributes,
    baseline: settled.baseline ?? filledIn.baseline,
    metrics: settled.metrics.length > 0 ? settled.metrics : filledIn.metrics,
    patient: settled.patient === "auto" ? filledIn.patient : settled.patient,
  };
  const hasColumns = shown.columns.some(({ can_group }) => can_group);
  const counted = (count: number): string => (count > 0 ? ` (${count})` : "");
  const panels = [
    { name: "Adjust", note: counted(options.adjust.length), Panel: Adjusting, isOffered: hasColumns },
    { name: "Criteria", note: counted(options.criteria.length), Panel: Criteria, isOffered: true },
    { name: "Split, merge or intersect groups", Panel: Regrouping, isOffered: hasColumns },
    { name: "Metrics, patients and conventions", Panel: Conventions, isOffered: true },
  ].filter(({ isOffered }) => isOffered);
  const Panel = panels.find(({ name }) => name === open.value)?.Panel;
  return (
    <div class="panel analysis-controls">
      <Groups {...shown} options={options} />
      <div class="row control-choice">
        {hasColumns && (
          <Checkbox checked={options.weak_spots} onChange={(weak_spots) => choose({ weak_spots })}>
            Search for weak spots
          </Checkbox>
        )}
        {overview.structures.length > 1 && (
          <Checkbox checked={options.mean_over_structures} onChange={(isOn) => choose({ mean_over_structures: isOn })}>
            Mean over structures
          </Checkbox>
        )}
        {panels.map(({ name, note }) => (
          <button
            key={name}
            class="link"
            aria-expanded={name === open.value}
            onClick={() => (open.value = name === open.value ? undefined : name)}
          >
            {name}
            {note}
          </button>
        ))}
      </div>
      {Panel && (
        <div class="control-panel">
          <Panel {...shown} options={options} />
        </div>
      )}
    </div>
  );
}
