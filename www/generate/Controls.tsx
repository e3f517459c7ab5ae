import type { Signal } from "@preact/signals";
import type { JSX } from "preact";
import type { ModelSource, Sampler } from "segfair";
import { Notice } from "../components/Notice";
import { chosenKey, models, type PageModel, saveModel } from "./models";
import * as state from "./sampling";

const samplers: Record<Sampler, string> = {
  ddim: "DDIM (fast)",
  ancestral: "Ancestral (the paper)",
  posterior: "Posterior (FairDiff’s script)",
};

const origins: Record<ModelSource, string> = {
  phantoms: "This model was trained on procedural phantoms. It shows the method and describes no real population.",
  user_masks:
    "This model derives from patients’ masks and may reveal them. Share it as you would the masks themselves.",
  fairdiff_checkpoint: "A FairDiff checkpoint. Only its numbers were read, and nothing in it was run.",
};

interface NumberProps {
  label: string;
  value: number | undefined;
  target: Signal<number> | Signal<number | undefined>;
  min: number;
  max: number;
}

/** The form refuses to submit while it is empty or out of range. */
export function WholeNumber({ label, value, target, min, max }: NumberProps): JSX.Element {
  return (
    <label class="field">
      {label}
      <input
        type="number"
        required
        min={min}
        max={max}
        value={Number.isNaN(value) ? "" : value}
        onInput={({ currentTarget }) => (target.value = currentTarget.valueAsNumber)}
      />
    </label>
  );
}

function backendNote(): string {
  const gpu = state.gpu.value;
  if (state.usesGpu.value) return `Runs on WebGPU${gpu?.name ? ` (${gpu.name})` : ""}.`;
  if (!gpu) return "Runs on the CPU: this browser offers no WebGPU.";
  return gpu.isHardware ? "Runs on the CPU." : "Runs on the CPU: WebGPU is only emulated here, which is slower.";
}

function EqualScale({ model }: { model: PageModel }): JSX.Element | null {
  const { info, shortfalls } = model.summary;
  const total = shortfalls.reduce((sum, shortfall) => sum + shortfall, 0);
  if (info.groups.length < 2) return null;
  return (
    <details class="equal-scale">
      <summary>Equal scale</summary>
      <p>Tops every group up to the size of the largest, as FairDiff does before training a segmentation model.</p>
      <table>
        <thead>
          <tr>
            <th>{info.attribute ?? "Group"}</th>
            <th class="number">Training cases</th>
            <th class="number">Lacking</th>
          </tr>
        </thead>
        <tbody>
          {info.groups.map(({ name, cases }, at) => (
            <tr key={at}>
              <th scope="row">{name ?? <i>Unknown</i>}</th>
              <td class="number">{cases}</td>
              <td class="number">{name === undefined ? "–" : shortfalls[at]}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p>
        <button name="equal-scale" disabled={total === 0 || !!state.progress.value}>
          Generate the {total} lacking cases
        </button>
      </p>
    </details>
  );
}

export function Controls({ model }: { model: PageModel }): JSX.Element {
  const { info, max_steps } = model.summary;
  const groupNames = info.groups.flatMap(({ name }) => name ?? []);
  return (
    <form
      class="panel generate-form"
      aria-label="Sampling"
      onSubmit={(event) => {
        event.preventDefault();
        void state.generate(event.submitter?.getAttribute("name") === "equal-scale");
      }}
    >
      <div class="row">
        <button class="primary" disabled={!!state.progress.value}>
          Generate
        </button>
        <label class="field">
          Model
          <select
            value={chosenKey.value}
            onChange={({ currentTarget }) => (chosenKey.value = Number(currentTarget.value))}
          >
            {models.value.map(({ name, source }) => (
              <option key={source.key} value={source.key}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <WholeNumber label="Count" value={state.count.value} target={state.count} min={1} max={state.maxCount} />
        {groupNames.length > 1 && (
          <label class="field">
            Group
            <select
              value={state.group.value ?? ""}
              onChange={({ currentTarget }) => (state.group.value = currentTarget.value || undefined)}
            >
              <option value="">All</option>
              {groupNames.map((name) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </select>
          </label>
        )}
        <WholeNumber label="Seed" value={state.seed.value} target={state.seed} min={0} max={2 ** 32 - 1} />
        <label class="field">
          Sampler
          <select
            value={state.sampler.value}
            onChange={({ currentTarget }) => {
              [state.chosenSampler.value, state.chosenSteps.value] = [currentTarget.value as Sampler, undefined];
            }}
          >
            {Object.entries(samplers).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </label>
        <WholeNumber label="Steps" value={state.steps.value} target={state.chosenSteps} min={1} max={max_steps} />
        <label class="field">
          Run on
          <select
            value={state.backend.value}
            onChange={({ currentTarget }) => (state.backend.value = currentTarget.value as typeof state.backend.value)}
          >
            <option value="auto">Automatic</option>
            <option value="cpu">CPU</option>
            <option value="gpu" disabled={!state.gpu.value}>
              WebGPU
            </option>
          </select>
        </label>
      </div>
      <p class="muted">
        {model.isSaved === undefined && origins[info.source]} {backendNote()}
      </p>
      {model.isSaved !== undefined && (
        <Notice tone="warning">
          {origins[info.source]}{" "}
          <button type="button" onClick={() => saveModel(model)}>
            Save model
          </button>
        </Notice>
      )}
      <EqualScale model={model} />
    </form>
  );
}
