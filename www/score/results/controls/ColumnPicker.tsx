import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { Checkbox } from "../../../components/Checkbox";
import { countOf } from "../../../components/count";

/** With more names than this, the rest are found by typing. */
const maxChips = 12;

interface Props {
  label: string;
  names: string[];
  chosen: string[];
  onChange: (name: string, isOn: boolean) => void;
}

export function ColumnPicker({ label, names, chosen, onChange }: Props): JSX.Element {
  const typed = useSignal("");
  // A name that was just unticked stays, so that it can be ticked again.
  const touched = useSignal<string[]>([]);
  const piece = typed.value.trim().toLowerCase();
  const isWide = names.length > maxChips;
  const isInView = (name: string): boolean => !isWide || chosen.includes(name) || touched.value.includes(name);
  const matches = names.filter((name) => piece && !isInView(name) && name.toLowerCase().includes(piece));
  const chip = (name: string): JSX.Element => (
    <Checkbox
      key={name}
      class="chip"
      checked={chosen.includes(name)}
      onChange={(isOn) => {
        touched.value = [...touched.value, name];
        onChange(name, isOn);
      }}
    >
      {name}
    </Checkbox>
  );
  return (
    <div class="row" role="group" aria-label={label}>
      <strong>{label}</strong>
      {names.filter(isInView).map(chip)}
      {isWide && (
        <input
          type="search"
          aria-label={`${label}: find a column`}
          placeholder={`Find one of ${countOf(names.length, "column")}`}
          value={typed.value}
          onInput={({ currentTarget }) => (typed.value = currentTarget.value)}
        />
      )}
      {matches.slice(0, maxChips).map(chip)}
      {matches.length > maxChips && <span class="muted">and {matches.length - maxChips} more</span>}
      {piece && !names.some((name) => name.toLowerCase().includes(piece)) && <span class="muted">No such column.</span>}
    </div>
  );
}
