import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { Plan } from "segfair/internal";
import { Checkbox } from "../../components/Checkbox";
import { OptionalNumber } from "../../components/Input";
import { Select } from "../../components/Select";
import { choose } from "../state";
import { Section } from "./Section";

const resizes = [
  [undefined, "Count as failed"],
  ["nearest", "Scale to the truth’s size"],
  ["crop", "Crop the truth’s centre, as FairSeg does"],
] as const;

const axisOrders = [
  [undefined, "Tell from the sizes"],
  [true, "x first, as from nibabel"],
  [false, "x last, as from SimpleITK"],
] as const;

export function Geometry({ confirmed }: Plan): JSX.Element {
  const sides = useSignal<(number | undefined)[]>(confirmed.spacing_mm ?? [undefined, undefined, undefined]);

  function setSide(axis: number, mm: number | undefined): void {
    sides.value = sides.value.with(axis, mm);
    const [x, y, z] = sides.value;
    choose({ spacing_mm: x === undefined || y === undefined ? undefined : [x, y, z ?? 1] });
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
            value={sides.value[axis]}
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
