import type { JSX } from "preact";
import type { MissingRule } from "segfair";
import { Select } from "../../components/Select";

const options = [
  ["zero", "Score it as missed"],
  ["skip", "Leave it out, for every method"],
] as const;

export function MissingChoice(props: { value: MissingRule; onChange: (rule: MissingRule) => void }): JSX.Element {
  return <Select label="A case without a usable prediction" options={options} {...props} />;
}
