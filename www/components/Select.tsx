import type { JSX } from "preact";

export type Option<Value> = readonly [value: Value, text: string];

interface Props<Value> {
  label: string;
  /** Where a table's header or a heading names it. */
  hideLabel?: boolean;
  value: Value;
  options: readonly Option<NoInfer<Value>>[];
  disabled?: boolean;
  onChange: (value: NoInfer<Value>) => void;
}

const keyOf = (value: unknown): string => JSON.stringify(value ?? null);

/** Options whose values are their texts. */
export const named = (names: readonly string[]): Option<string>[] => names.map((name) => [name, name]);

/** An option for each key. */
export const labelled = <Key extends string>(texts: Record<Key, string>): Option<Key>[] =>
  Object.entries(texts) as [Key, string][];

export function Select<Value>({ label, hideLabel, value, options, disabled, onChange }: Props<Value>): JSX.Element {
  function pick({ currentTarget }: { currentTarget: HTMLSelectElement }): void {
    const option = options[currentTarget.selectedIndex];
    if (option) onChange(option[0]);
  }
  return (
    <label class="field">
      {!hideLabel && label}
      <select aria-label={label} value={keyOf(value)} disabled={disabled} onChange={pick}>
        {options.map(([option, text]) => (
          <option key={keyOf(option)} value={keyOf(option)}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
