import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { Plan } from "segfair";
import { choose } from "../state";
import { Select } from "./Select";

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

  function setSide(axis: number, text: string): void {
    sides.value = sides.value.with(axis, text ? Number(text) : undefined);
    const [x, y, z] = sides.value;
    choose({ spacing_mm: x === undefined || y === undefined ? undefined : [x, y, z ?? 1] });
  }

  return (
    <>
      <h2>Size and spacing</h2>
      <div class="row geometry">
        <Select
          label="Predictions of another size"
          value={confirmed.resize}
          options={resizes}
          onChange={(resize) => choose({ resize })}
        />
        <Select
          label="Arrays against NIfTI run"
          value={confirmed.transpose}
          options={axisOrders}
          onChange={(transpose) => choose({ transpose })}
        />
        {["Column", "Row", "Slice"].map((name, axis) => (
          <label key={name} class="field">
            {name} spacing, mm
            <input
              type="number"
              min="0"
              step="any"
              placeholder="from files"
              value={sides.value[axis] ?? ""}
              onChange={({ currentTarget }) => setSide(axis, currentTarget.value)}
            />
          </label>
        ))}
        <label class="field">
          NSD tolerance
          <input
            type="number"
            min="0"
            step="any"
            placeholder="2"
            value={confirmed.nsd_tolerance ?? ""}
            onChange={({ currentTarget: { value } }) => choose({ nsd_tolerance: value ? Number(value) : undefined })}
          />
        </label>
      </div>
      <p>
        <label>
          <input
            type="checkbox"
            checked={confirmed.ignore_geometry}
            onChange={({ currentTarget }) => choose({ ignore_geometry: currentTarget.checked })}
          />{" "}
          Ignore the position and spacing in the predictions’ headers
        </label>
      </p>
    </>
  );
}
