// Each side's values, what they are taken to mean, and a picture to check that by.
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { Plan, SideChoice, SideSummary } from "segfair/internal";
import { Checkbox } from "../../components/Checkbox";
import { Input, OptionalNumber } from "../../components/Input";
import { colours, seriesColour } from "../../components/palette";
import { named, Select } from "../../components/Select";
import { choices, choose, chooseForSides } from "../state";
import { giveMeaning, keepsAStructure } from "./meanings";
import { Section } from "./Section";

const listedLabels = 40;
const backgroundColour = "#14171a";

const encodings = [
  [undefined, "Found from the files"],
  ["any", "Every value but 0 is one structure"],
  ["optic", "Optic: 1 rim, 2 cup"],
  ["fairseg", "FairSeg: −1 rim, −2 cup"],
  ["refuge", "REFUGE: 128 rim, 0 cup"],
] as const;

interface Props {
  side: SideSummary;
  /** One for each of the side's labels. */
  labelColours: string[];
}

function Picture({ side: { name, thumbnail, is_soft }, labelColours }: Props): JSX.Element | null {
  if (!thumbnail) return null;
  const { width, height, pixels } = thumbnail;
  function paint(canvas: HTMLCanvasElement | null): void {
    const image = new ImageData(width, height);
    const view = new DataView(image.data.buffer);
    pixels.forEach((value, index) => {
      const rgb = is_soft ? value * 0x010101 : parseInt((labelColours[value] ?? colours.grey).slice(1), 16);
      view.setUint32(4 * index, rgb * 256 + 255);
    });
    canvas?.getContext("2d")?.putImageData(image, 0, 0);
  }
  return (
    <canvas class="thumbnail" role="img" aria-label={`A mask of ${name}`} width={width} height={height} ref={paint} />
  );
}

const namesIn = (text: string): string[] => text.split(",").flatMap((name) => name.trim() || []);

/** A value may belong to several structures, with commas between them. */
function LabelFields({ side, labelColours }: Props): JSX.Element {
  const shownCount = useSignal(listedLabels);
  return (
    <ul class="label-fields">
      {side.labels.slice(0, shownCount.value).map(({ value, structures }, index) => (
        <li key={value} class="label-field">
          {!side.is_soft && <span class="swatch" style={{ background: labelColours[index] }} />}
          <code>{value}</code>
          <Input
            aria-label={`Meaning of ${value} in ${side.name}`}
            placeholder="background"
            value={structures.join(", ")}
            problemWith={(text) =>
              keepsAStructure(side, value, namesIn(text)) ? undefined : "At least one value has to be a structure."
            }
            onChange={(text) => giveMeaning(side, value, namesIn(text))}
          />
        </li>
      ))}
      {side.labels.length > shownCount.value && (
        <li>
          <button class="link" onClick={() => (shownCount.value = Infinity)}>
            Show all {side.labels.length} labels
          </button>
        </li>
      )}
    </ul>
  );
}

/** Where each structure has its own file, the file's name tells which it is, and a value is only in it or not. */
function PartValues({ side }: Props): JSX.Element {
  const anyName = [...side.labels.flatMap(({ structures }) => structures), ...side.parts].slice(0, 1);
  return (
    <div class="row label-fields" role="group" aria-label={`Values of the structure in ${side.name}`}>
      The structure is
      {side.labels.slice(0, listedLabels).map(({ value, structures }) => (
        <Checkbox
          key={value}
          class="chip"
          disabled={side.threshold !== undefined || !keepsAStructure(side, value, [])}
          checked={structures.length > 0}
          onChange={(isIn) => giveMeaning(side, value, isIn ? anyName : [])}
        >
          {value}
        </Checkbox>
      ))}
    </div>
  );
}

function SideCard({ side, labelColours, chosen }: Props & { chosen: SideChoice | undefined }): JSX.Element {
  const { name, labels, parts, threshold, axes_options, key_options } = side;
  const change = (changes: Omit<SideChoice, "side">): void => chooseForSides([[side, changes]]);
  const hasLevels = !side.is_soft || labels.length > 1;
  const Values = parts.length > 0 ? PartValues : LabelFields;
  return (
    <section class="panel side-card" aria-label={`Labels of ${name}`}>
      <div>
        <h3>{name === "truth" ? "Truth" : name}</h3>
        <p class="muted">
          {side.sizes.slice(0, 2).join(" or ")}
          {side.sizes.length > 2 && " and others"}, {side.spacings[0] ?? "no spacing"}
          {parts.length > 0 &&
            `. One file each for ${parts.slice(0, 6).join(", ")}${parts.length > 6 ? " and more" : ""}, all read like the one shown`}
        </p>
        {side.named.length > 0 && <p>Matched by the names in the files: {side.named.join(", ")}.</p>}
        {hasLevels && side.named.length === 0 && <Values {...{ side, labelColours }} />}
        <div class="row">
          {(side.is_soft || threshold !== undefined) && (
            <OptionalNumber
              label="Threshold"
              aria-label={`Threshold of ${name}`}
              value={threshold}
              onChange={(from) => change({ threshold: from })}
            />
          )}
          {parts.length === 0 && (
            <Select
              label="Encoding"
              value={chosen?.labels}
              options={
                encodings.some(([spec]) => spec === chosen?.labels)
                  ? encodings
                  : [...encodings, [chosen?.labels, "As listed"]]
              }
              onChange={(spec) => change({ labels: spec, threshold: undefined })}
            />
          )}
          {axes_options.length > 0 && (
            <Select
              label="Each array is"
              value={chosen?.axes}
              options={axes_options.map(({ axes, description }) => [axes, description])}
              onChange={(axes) => change({ axes })}
            />
          )}
          {key_options.length > 0 && (
            <Select
              label="The mask is the array"
              value={chosen?.key}
              options={named(key_options)}
              onChange={(key) => change({ key })}
            />
          )}
        </div>
      </div>
      <Picture {...{ side, labelColours }} />
    </section>
  );
}

export function Labels({ sides, confirmed }: Plan): JSX.Element {
  // A structure has one colour on every side, so that two pictures differ where the readings do.
  const colouredLabels = sides.flatMap(({ labels, is_soft }) => (is_soft ? [] : labels));
  const meanings = [...new Set(colouredLabels.map(({ structures }) => structures.join()))].filter(Boolean).sort();
  const coloursOf = ({ labels }: SideSummary): string[] =>
    labels.map(({ structures }, index) => {
      if (structures.length > 0) return seriesColour(meanings.indexOf(structures.join()));
      return index === 0 ? backgroundColour : colours.grey;
    });
  return (
    <Section title="Labels">
      <div class="columns">
        {sides.map((side) => (
          <SideCard
            key={side.name}
            side={side}
            labelColours={coloursOf(side)}
            chosen={confirmed.sides?.find((choice) => choice.side === side.name)}
          />
        ))}
      </div>
      <p>
        <label class="inline-field">
          True labels that count on neither side{" "}
          <Input
            placeholder="such as 255"
            value={choices.value.ignored_labels?.join(", ") ?? ""}
            onChange={(text) => choose({ ignored_labels: namesIn(text) })}
          />
        </label>
      </p>
    </Section>
  );
}
