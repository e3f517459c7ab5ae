import type { JSX } from "preact";
import type { MissingRule } from "segfair/internal";
import { labelled, Select } from "../../components/Select";

export const missingRules: Record<MissingRule, string> = {
  zero: "Score it as missed",
  skip: "Leave it out, for every method",
};

export function MissingChoice(props: { value: MissingRule; onChange: (rule: MissingRule) => void }): JSX.Element {
  return <Select label="A case without a usable prediction" options={labelled(missingRules)} {...props} />;
}
