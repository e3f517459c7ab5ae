import type { JSX } from "preact";

interface Props<Value> {
  label: string;
  /** In a table, whose header names it. */
  hideLabel?: boolean;
  value: Value;
  options: readonly (readonly [Value, string])[];
  onChange: (value: Value) => void;
}

export function Select<Value>({ label, hideLabel, value, options, onChange }: Props<Value>): JSX.Element {
  function pick({ currentTarget }: { currentTarget: HTMLSelectElement }): void {
    const option = options[currentTarget.selectedIndex];
    if (option) onChange(option[0]);
  }
  return (
    <label class="field">
      {!hideLabel && label}
      <select aria-label={label} value={options.findIndex(([option]) => option === value)} onChange={pick}>
        {options.map(([, text], index) => (
          <option key={index} value={index}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
