// Changing what the groups are: bins, intersections and merging.
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { AnalysisOptions, ColumnChoice } from "segfair/internal";
import { Input } from "../../../components/Input";
import { named, Select } from "../../../components/Select";
import { choose, focus } from "../state";
import { ColumnGroups, withoutGroupChoices } from "./GroupEditor";
import type { ControlProps } from "./options";

const edgesIn = (text: string): number[] =>
  text
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map(Number);

function BinEdges({ column, options }: { column: ColumnChoice; options: Required<AnalysisOptions> }): JSX.Element {
  function problemWith(text: string): string | undefined {
    const edges = edgesIn(text);
    // One comma between digits may be a decimal comma or a separator.
    if (/(^|[\s;])-?\d+,\d+($|[\s;]|,\s)/.test(text) || !edges.every(Number.isFinite)) {
      return "Give numbers with decimal points and spaces between them, as in 50 62.5";
    }
    return edges.every((edge, index) => edge > (edges[index - 1] ?? -Infinity))
      ? undefined
      : "Give the edges from low to high";
  }
  function onChange(text: string): void {
    const edges = edgesIn(text);
    const others = options.bins.filter((bins) => bins.column !== column.name);
    const bins = edges.length > 0 ? [...others, { column: column.name, edges }] : others;
    choose({ bins, ...withoutGroupChoices(column.name) });
  }
  return (
    <label class="inline-field">
      Split {column.name} at{" "}
      <Input size={12} value={column.bin_edges?.join(", ") ?? ""} {...{ problemWith, onChange }} />
    </label>
  );
}

function Intersection({ names, onAdd }: { names: string[]; onAdd: (attribute: string[]) => void }): JSX.Element {
  const chosen = useSignal([0, 1]);
  const pair = chosen.value.map((index) => names[index] ?? "");
  const select = (side: number, label: string): JSX.Element => (
    <Select
      hideLabel
      label={label}
      value={pair[side] ?? ""}
      options={named(names)}
      onChange={(name) => (chosen.value = chosen.value.with(side, names.indexOf(name)))}
    />
  );
  return (
    <span class="inline-field">
      {select(0, "First attribute to intersect")}×{select(1, "Second attribute to intersect")}
      <button disabled={pair[0] === pair[1]} onClick={() => onAdd(pair)}>
        Intersect
      </button>
    </span>
  );
}

export function Regrouping({ columns, options }: ControlProps): JSX.Element {
  const attributes = options.attributes ?? [];
  const groupable = columns.filter(({ can_group }) => can_group);
  const used = groupable.filter(({ name, groups }) => groups.length > 0 && attributes.flat().includes(name));
  function intersect(pair: string[]): void {
    choose({ attributes: [pair, ...attributes.filter((other) => JSON.stringify(other) !== JSON.stringify(pair))] });
    focus.value = { ...focus.value, attribute: undefined };
  }
  return (
    <>
      <div class="row">
        {used
          .filter(({ bin_edges }) => bin_edges)
          .map((column) => (
            <BinEdges key={column.name} column={column} options={options} />
          ))}
        {groupable.length > 1 && <Intersection names={groupable.map(({ name }) => name)} onAdd={intersect} />}
      </div>
      {used.map((column) => (
        <ColumnGroups key={column.name} {...column} />
      ))}
    </>
  );
}
