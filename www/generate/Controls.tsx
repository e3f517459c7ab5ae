import type { JSX } from "preact";
import type { ModelSource, Sampler } from "segfair/internal";
import { WholeNumber } from "../components/Input";
import { Notice } from "../components/Notice";
import { labelled, named, type Option, Select } from "../components/Select";
import { chosenKey, models, type PageModel, saveModel } from "./models";
import * as state from "./sampling";

const samplers: Record<Sampler, string> = {
  ddim: "DDIM (fast)",
  ancestral: "Ancestral (the paper)",
  posterior: "Posterior (FairDiff’s script)",
};

const backends: Option<state.Backend>[] = [
  ["auto", "Automatic"],
  ["cpu", "CPU"],
  ["gpu", "WebGPU"],
];

const origins: Record<ModelSource, string> = {
  phantoms: "This model was trained on procedural phantoms. It shows the method and describes no real population.",
  user_masks:
    "This model derives from patients’ masks and may reveal them. Share it as you would the masks themselves.",
  fairdiff_checkpoint: "A FairDiff checkpoint. Only its numbers were read, and nothing in it was run.",
};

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
        <Select
          label="Model"
          value={chosenKey.value}
          options={models.value.map(({ name, source }) => [source.key, name])}
          onChange={(key) => (chosenKey.value = key)}
        />
        <WholeNumber
          label="Count"
          value={state.count.value}
          onChange={(count) => (state.count.value = count)}
          min={1}
          max={state.maxCount}
        />
        {groupNames.length > 1 && (
          <Select
            label="Group"
            value={state.group.value}
            options={[[undefined, "All"], ...named(groupNames)]}
            onChange={(name) => (state.group.value = name)}
          />
        )}
        <div class="row">
          <WholeNumber label="Seed" value={state.seed.value} onChange={(seed) => (state.seed.value = seed)} />
          <Select
            label="Sampler"
            value={state.sampler.value}
            options={labelled(samplers)}
            onChange={(sampler) => ([state.chosenSampler.value, state.chosenSteps.value] = [sampler, undefined])}
          />
          <WholeNumber
            label="Steps"
            value={state.steps.value}
            onChange={(steps) => (state.chosenSteps.value = steps)}
            min={1}
            max={max_steps}
          />
          <Select
            label="Run on"
            value={state.backend.value}
            options={backends.filter(([backend]) => backend !== "gpu" || state.gpu.value)}
            onChange={(backend) => (state.backend.value = backend)}
          />
        </div>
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
