import type { JSX } from "preact";
import type { Preprocessing, SetSide } from "segfair/internal";
import { DropZone } from "../components/DropZone";
import { type Option, Select } from "../components/Select";
import * as state from "./state";
import type { Features } from "../worker/tasks/quality";

const sideTitles: Record<SetSide, string> = { real: "Real set", generated: "Generated set" };

const presets: Option<Preprocessing | undefined>[] = [
  [undefined, "What the file names or fits"],
  ["fairdiff", "FairDiff’s ResNet-50: 512, −1 to 1"],
  ["fid", "FID Inception: 299, −1 to 1"],
  ["imagenet", "ImageNet: central 224, standardised"],
];

function SetZone({ side }: { side: SetSide }): JSX.Element {
  const source = state.sources.value[side];
  return (
    <DropZone label={sideTitles[side]} compact={!!source} onFiles={(files) => state.setFiles(side, files)}>
      {source ? (
        <p>
          <strong>{sideTitles[side]}:</strong> <code>{source.name}</code>
        </p>
      ) : (
        <>
          <p>
            <strong>Drop the {side} set</strong>
          </p>
          <p class="muted">Images, masks, .xyz clouds, a feature matrix (.npy or CSV), or saved features</p>
        </>
      )}
    </DropZone>
  );
}

function NetworkChoice(): JSX.Element {
  const network = state.features.value?.kind === "network" ? state.features.value : undefined;
  return (
    <div class="columns">
      <DropZone
        label="Network"
        compact
        filesOnly
        onFiles={(files) => {
          const chosen = files.find(({ path }) => /\.onnx$/i.test(path)) ?? files[0];
          if (chosen) state.setFeatures({ kind: "network", file: chosen.file, preprocessing: undefined });
        }}
      >
        <p>
          <strong>Network:</strong>{" "}
          {network ? <code>{network.file.name}</code> : "drop an .onnx file. The page never downloads one."}
        </p>
      </DropZone>
      {network && (
        <Select
          label="Preprocessing"
          value={network.preprocessing}
          options={presets}
          onChange={(preprocessing) => state.setFeatures({ ...network, preprocessing })}
        />
      )}
    </div>
  );
}

function MaskChoices(): JSX.Element | null {
  const features = state.features.value;
  if (features?.kind !== "outlines") return null;
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const typed = (name: string): string | undefined => (form.get(name) as string).trim() || undefined;
    const threshold = typed("threshold") === undefined ? undefined : Number(typed("threshold"));
    const [real, generated] = state.sides.map((side) => ({
      side,
      labels: typed(side),
      threshold,
      axes: typed("axes"),
      key: typed("key"),
    }));
    state.setFeatures({ kind: "outlines", choices: { real, generated } });
  }
  return (
    <details open={!!state.error.value}>
      <summary>Labels: worked out from the masks, unless given here</summary>
      <form class="row quality-settings" onSubmit={onSubmit}>
        {state.sides.map((side) => (
          <label key={side} class="field">
            Labels of the {side} masks
            <input name={side} placeholder="refuge, or cup=2,rim=1" defaultValue={features.choices[side]?.labels} />
          </label>
        ))}
        <label class="field">
          Threshold for soft maps
          <input type="number" step="any" name="threshold" defaultValue={features.choices.real?.threshold} />
        </label>
        <label class="field">
          Axes of an array
          <input name="axes" placeholder="stack+classes-first" defaultValue={features.choices.real?.axes} />
        </label>
        <label class="field">
          Key in an .npz
          <input name="key" defaultValue={features.choices.real?.key} />
        </label>
        <button>Apply</button>
      </form>
    </details>
  );
}

export function Inputs(): JSX.Element {
  const isEmpty = Object.keys(state.sources.value).length === 0;
  const kind = state.features.value?.kind ?? "network";
  const choices: [Features["kind"], string, Features | undefined][] = [
    ["pixels", "Pixels", { kind: "pixels" }],
    ["outlines", "Outlines of disc and cup", { kind: "outlines", choices: {} }],
    ["network", "A network (ONNX)", state.lastNetwork.value],
  ];
  return (
    <>
      <div class="columns">
        {state.sides.map((side) => (
          <SetZone key={side} side={side} />
        ))}
      </div>
      <div class="row quality-features">
        <div class="row" role="radiogroup" aria-labelledby="quality-features-label">
          <span id="quality-features-label">Compare images and masks by</span>
          {choices.map(([choice, label, initial]) => (
            <label key={choice}>
              <input
                type="radio"
                name="quality-features"
                checked={kind === choice}
                onChange={() => state.setFeatures(initial)}
              />{" "}
              {label}
            </label>
          ))}
        </div>
        {!isEmpty && <button onClick={state.startOver}>Start over</button>}
      </div>
      {kind === "network" && <NetworkChoice />}
      <MaskChoices />
      {isEmpty && (
        <p class="row example-offer">
          <button class="primary" onClick={() => void state.loadExample()}>
            Try an example
          </button>
          <span class="muted">Synthetic fundus images, from a generator that neglects a group and copies a few.</span>
        </p>
      )}
    </>
  );
}
