import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { PublishedScore } from "segfair/internal";
import { Select } from "../components/Select";
import { isCount, setSizeDraft, sizeDrafts } from "./state";

const distinct = (names: string[]): string[] => [...new Set(names)];

function SizeFields({ table, block, groups }: { table: number; block: string; groups: string[] }): JSX.Element {
  const key = JSON.stringify([table, block, groups]);
  const names = [...groups, "In no group"];
  const counts = sizeDrafts.value[key]?.counts ?? names.map(() => "");
  const isPartial = counts.some(Boolean) && !groups.every((_, at) => isCount(counts[at]));
  return (
    <div class="row">
      {names.map((name, at) => (
        <label key={at} class="field">
          {name}
          <input
            inputMode="numeric"
            size={6}
            placeholder={at === groups.length ? "0" : undefined}
            aria-invalid={counts[at] !== "" && !isCount(counts[at])}
            value={counts[at]}
            onInput={({ currentTarget }) => {
              const typed = currentTarget.value.replace(/\D/g, "");
              setSizeDraft(key, {
                table,
                block,
                groups,
                counts: counts.map((old, index) => (index === at ? typed : old)),
              });
            }}
          />
        </label>
      ))}
      {isPartial && <span class="muted">Used once every group has a size.</span>}
    </div>
  );
}

export function SizesForm({ index, scores }: { index: number; scores: PublishedScore[] }): JSX.Element | null {
  const chosenBlock = useSignal("");
  const grouped = scores.filter(({ group }) => group && group !== "Unknown");
  const groupSets = distinct(grouped.map(({ attribute }) => attribute)).map((name) =>
    distinct(grouped.filter(({ attribute }) => attribute === name).map(({ group }) => group ?? "")),
  );
  const blocks = distinct(grouped.map(({ block }) => block)).filter(Boolean);
  const block = blocks.includes(chosenBlock.value) ? chosenBlock.value : "";
  if (groupSets.length === 0) return null;
  return (
    <details class="check-sizes">
      <summary>Group sizes, if the paper gives them</summary>
      <p class="muted">
        With sizes, Overall is compared with the weighted mean, and cases in no group may explain a finding.
      </p>
      {blocks.length > 1 && (
        <Select
          label="Sizes for"
          value={block}
          options={[["", "Every block"], ...blocks.map((name) => [name, `${name} only`] as const)]}
          onChange={(name) => (chosenBlock.value = name)}
        />
      )}
      {groupSets.map((groups) => (
        <SizeFields key={groups.join()} table={index} block={block} groups={groups} />
      ))}
    </details>
  );
}
