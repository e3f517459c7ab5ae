import type { JSX } from "preact";

interface Props<Value> {
  label: string;
  value: Value;
  /** Each value with its text. */
  choices: [NoInfer<Value>, string][];
  disabled?: boolean;
  onValue: (value: NoInfer<Value>) => void;
}

/** Left out when there is nothing to choose between. */
export function Select<Value>({ label, value, choices, disabled, onValue }: Props<Value>): JSX.Element | null {
  if (choices.length < 2) return null;
  function onChange({ currentTarget }: { currentTarget: HTMLSelectElement }): void {
    const choice = choices[currentTarget.selectedIndex];
    if (choice) onValue(choice[0]);
  }
  return (
    <label class="field">
      {label}
      <select value={JSON.stringify(value)} disabled={disabled} onChange={onChange}>
        {choices.map(([choice, text]) => (
          <option key={JSON.stringify(choice)} value={JSON.stringify(choice)}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
