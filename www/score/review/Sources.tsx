import type { JSX } from "preact";
import type { Choices, Plan, SourceSummary } from "segfair/internal";
import { formatCount } from "../../components/count";
import { Input } from "../../components/Input";
import { Scroll } from "../../components/Scroll";
import { Select } from "../../components/Select";
import { choices, choose } from "../state";
import { followRename } from "./rename";
import { Section } from "./Section";

const roles = [
  ["truth", "True masks"],
  ["prediction", "Predictions"],
  ["photos", "Photographs"],
  ["ignored", "Not used"],
] as const;

export function Sources({ plan }: { plan: Plan }): JSX.Element {
  const { sources } = plan;
  function change(changed: SourceSummary, others?: Choices): void {
    // Of two sets with the same cases, only one can be the truth.
    const isDemoted = ({ role, name }: SourceSummary): boolean =>
      changed.role === "truth" && role === "truth" && (changed.rivals.includes(name) || sources.length === 2);
    const updated = sources.map((source) =>
      source.name === changed.name ? changed : isDemoted(source) ? { ...source, role: "prediction" as const } : source,
    );
    choose({ ...others, sources: updated.map(({ name, role, method }) => ({ source: name, role, method })) });
  }
  function rename(source: SourceSummary, method: string): void {
    change({ ...source, method }, followRename(choices.value, plan, source, method));
  }
  return (
    <Section title="Sets">
      <Scroll label="Sets">
        <table>
          <thead>
            <tr>
              <th>Set</th>
              <th class="number">Files</th>
              <th class="wide-only">For example</th>
              <th>Holds</th>
              <th>Method</th>
            </tr>
          </thead>
          <tbody>
            {sources.map((source) => (
              <tr key={source.name}>
                <th scope="row" class="set-name">
                  {source.name}
                </th>
                <td class="number">{formatCount(source.mask_count)}</td>
                <td class="muted wide-only">{source.example}</td>
                <td>
                  <Select
                    hideLabel
                    label={`What ${source.name} holds`}
                    value={source.role}
                    options={roles}
                    onChange={(role) => change({ ...source, role })}
                  />
                </td>
                <td>
                  {source.role === "prediction" && (
                    <Input
                      required
                      aria-label={`Method of ${source.name}`}
                      value={source.method}
                      problemWith={(text) =>
                        text.trim() === plan.sides[0]?.name ? "That is the name of the true masks." : undefined
                      }
                      onChange={(text) => rename(source, text.trim())}
                    />
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
    </Section>
  );
}
