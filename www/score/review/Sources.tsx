import type { JSX } from "preact";
import type { Plan, SourceSummary } from "segfair";
import { formatCount } from "../../components/count";
import { Input } from "../../components/Input";
import { Scroll } from "../../components/Scroll";
import { Select } from "../../components/Select";
import { choose } from "../state";

const roles = [
  ["truth", "True masks"],
  ["prediction", "Predictions"],
  ["photos", "Photographs"],
  ["ignored", "Not used"],
] as const;

export function Sources({ sources }: Plan): JSX.Element {
  function change(changed: SourceSummary): void {
    const truths = sources.filter(({ role }) => role === "truth");
    // Naming another set as the truth most often means that two were the wrong way round.
    const demoted = changed.role === "truth" && truths.length === 1 && sources.length === 2 ? truths[0] : undefined;
    const updated = sources.map((source) =>
      source.name === changed.name ? changed : source === demoted ? { ...source, role: "prediction" as const } : source,
    );
    choose({ sources: updated.map(({ name, role, method }) => ({ source: name, role, method })) });
  }
  return (
    <>
      <h2>Sets</h2>
      <Scroll label="Sets">
        <table>
          <thead>
            <tr>
              <th>Set</th>
              <th class="number">Files</th>
              <th>For example</th>
              <th>Holds</th>
              <th>Method</th>
            </tr>
          </thead>
          <tbody>
            {sources.map((source) => (
              <tr key={source.name}>
                <th scope="row">{source.name}</th>
                <td class="number">{formatCount(source.mask_count)}</td>
                <td class="muted">{source.example}</td>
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
                      onChange={(method) => change({ ...source, method: method.trim() })}
                    />
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
    </>
  );
}
