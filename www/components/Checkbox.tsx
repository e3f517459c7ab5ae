import type { ComponentChildren, JSX } from "preact";

interface Props {
  checked: boolean;
  disabled?: boolean;
  /** Of the label. `chip` gives it an outline. */
  class?: string;
  title?: string;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}

export function Checkbox({ checked, disabled, onChange, children, ...label }: Props): JSX.Element {
  return (
    <label {...label}>
      <input
        type="checkbox"
        checked={checked}
        disabled={disabled}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />{" "}
      {children}
    </label>
  );
}

/** The list with `item` at its end, or without it. */
export function toggled<Item>(items: readonly Item[], item: Item, isOn: boolean): Item[] {
  const others = items.filter((other) => other !== item);
  return isOn ? [...others, item] : others;
}
