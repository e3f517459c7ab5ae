import type { JSX } from "preact";
import type { Plan } from "segfair/internal";
import { Checkbox } from "../../components/Checkbox";
import { OptionalNumber } from "../../components/Input";
import { Select } from "../../components/Select";
import { choices, choose } from "../state";
import { Section } from "./Section";

export const resizes = [
  [undefined, "Count as failed"],
  ["nearest", "Scale to the truth’s size"],
  ["crop", "Crop the truth’s centre, as FairSeg does"],
  ["place", "Leave each where its header places it"],
] as const;

const axisOrders = [
  [undefined, "Tell from the sizes"],
  [true, "x first, as from nibabel"],
  [false, "x last, as from SimpleITK"],
] as const;

export function Geometry({ confirmed }: Plan): JSX.Element {
  const sides = choices.value.spacing_mm ?? [undefined, undefined, undefined];

  function setSide(axis: number, mm: number | undefined): void {
    const [x, y, z] = sides.with(axis, mm);
    choose({ spacing_mm: [x, y, z] });
  }

  return (
    <Section title="Size and spacing">
      <div class="row geometry">
        <Select
          label="Predictions of another size"
          value={confirmed.resize}
          options={resizes}
          onChange={(resize) => choose({ resize })}
        />
        <Select
          label="Axes of arrays paired with NIfTI"
          value={confirmed.transpose}
          options={axisOrders}
          onChange={(transpose) => choose({ transpose })}
        />
      </div>
      <div class="row geometry">
        {["Column", "Row", "Slice"].map((name, axis) => (
          <OptionalNumber
            key={name}
            label={`${name} spacing, mm`}
            min={0}
            placeholder="from files"
            value={sides[axis]}
            onChange={(mm) => setSide(axis, mm)}
          />
        ))}
        <OptionalNumber
          label="NSD tolerance"
          min={0}
          placeholder="2"
          value={confirmed.nsd_tolerance}
          onChange={(nsd_tolerance) => choose({ nsd_tolerance })}
        />
      </div>
      <p>
        <Checkbox
          checked={confirmed.ignore_geometry ?? false}
          onChange={(ignore_geometry) => choose({ ignore_geometry })}
        >
          Ignore the position and spacing in the predictions’ headers
        </Checkbox>
      </p>
    </Section>
  );
}
