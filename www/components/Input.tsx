import type { InputHTMLAttributes, JSX } from "preact";
import { useRef } from "preact/hooks";

interface Attributes {
  "aria-label"?: string;
  placeholder?: string;
  title?: string;
  size?: number;
  min?: number;
  max?: number;
  step?: "any";
  required?: boolean;
  disabled?: boolean;
}

interface Props extends Attributes {
  type?: "number";
  value: string;
  /** What is wrong with a text, if anything. */
  problemWith?: (text: string) => string | undefined;
  onChange: (text: string) => void;
}

/** Hands on a valid text once it is entered. Until then, a result that arrives does not replace what is being typed. */
export function Input({ value, problemWith, onChange, ...attributes }: Props): JSX.Element {
  const draft = useRef<string | undefined>(undefined);
  return (
    <input
      {...(attributes as InputHTMLAttributes)}
      value={draft.current ?? value}
      onInput={({ currentTarget: input }) => {
        draft.current = input.value;
        input.setCustomValidity(problemWith?.(input.value) ?? "");
      }}
      onChange={({ currentTarget: input }) => {
        if (!input.reportValidity()) return;
        draft.current = undefined;
        onChange(input.value);
      }}
      onBlur={({ currentTarget: input }) => {
        if (input.validity.valid) draft.current = undefined;
      }}
    />
  );
}

interface NumberProps<Value> extends Attributes {
  label: string;
  value: number | undefined;
  onChange: (value: Value) => void;
}

/** Any number, or none. */
export function OptionalNumber({ label, value, onChange, ...rest }: NumberProps<number | undefined>): JSX.Element {
  return (
    <label class="field">
      {label}
      <Input
        type="number"
        step="any"
        {...rest}
        value={String(value ?? "")}
        onChange={(text) => onChange(text ? Number(text) : undefined)}
      />
    </label>
  );
}

const largestU32 = 2 ** 32 - 1;

export function WholeNumber({ onChange, min = 0, max = largestU32, ...rest }: NumberProps<number>): JSX.Element {
  return (
    <OptionalNumber
      {...{ ...rest, min, max }}
      required
      step={undefined}
      onChange={(value) => value !== undefined && onChange(value)}
    />
  );
}
