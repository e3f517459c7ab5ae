import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import type { TrainingSummary } from "segfair/internal";
import { Chart } from "../components/Chart";
import { formatCount } from "../components/count";
import type { Dropped } from "../components/dropped";
import { DropZone } from "../components/DropZone";
import { Input, WholeNumber } from "../components/Input";
import { Notice } from "../components/Notice";
import { colours } from "../components/palette";
import { plot, valueAxis } from "../components/plot";
import { Progress } from "../components/Progress";
import { ShortList } from "../components/Scroll";
import { named, Select } from "../components/Select";
import { Gallery } from "./Gallery";
import { chosenKey } from "./models";
import { generate, progress } from "./sampling";
import * as state from "./training";

const maxSteps = 10_000_000;

function Intake({ summary }: { summary: TrainingSummary }): JSX.Element {
  const { usable_count, left_out, groups, notes } = summary;
  return (
    <>
      <p>
        {usable_count} masks have a cup and a disc. Each is cleaned to its largest piece, with holes filled.{" "}
        {groups.length > 1 && `Groups: ${groups.map(({ name, cases }) => `${name ?? "unknown"} ${cases}`).join(", ")}.`}
      </p>
      {notes.map((note) => (
        <p key={note} class="muted">
          {note}
        </p>
      ))}
      {left_out.length > 0 && (
        <details>
          <summary>{left_out.length} left out</summary>
          <ShortList label="Masks that were left out">
            {left_out.map((message, at) => (
              <li key={at}>{message}</li>
            ))}
          </ShortList>
        </details>
      )}
    </>
  );
}

function Settings({ files }: { files: Dropped[] }): JSX.Element {
  const summary = state.summary.value;
  const isBusy = !!state.stepping.progress.value;
  return (
    <form
      class="panel generate-form"
      aria-label="Training"
      onSubmit={(event) => {
        event.preventDefault();
        void state.train();
      }}
    >
      <div class="row">
        <button class="primary" disabled={isBusy || !summary}>
          Train
        </button>
        <label class="field">
          Labels
          <Input
            placeholder="Automatic"
            disabled={isBusy}
            value={state.labels.value}
            title="optic, fairseg, refuge, or values as in cup=2,rim=1"
            onChange={(labels) => void state.readMasks(files, labels)}
          />
        </label>
        {!!summary?.attributes.length && (
          <Select
            label="Groups from"
            disabled={isBusy}
            value={summary.attribute}
            options={[[undefined, "No groups"], ...named(summary.attributes)]}
            onChange={(column) => void state.groupBy(column)}
          />
        )}
        {summary && (
          <WholeNumber
            label="Training steps"
            value={state.plannedSteps.value}
            onChange={(steps) => (state.plannedSteps.value = steps)}
            min={1}
            max={maxSteps}
          />
        )}
        <button type="button" disabled={isBusy} onClick={state.forgetMasks}>
          Use other masks
        </button>
      </div>
      {summary && <Intake summary={summary} />}
    </form>
  );
}

function Course({ training }: { training: state.Training }): JSX.Element {
  const doneSteps = training.losses.at(-1)?.step ?? 0;
  function generateFromIt(): void {
    if (training.modelKey !== undefined) chosenKey.value = training.modelKey;
    scrollTo(0, 0);
    void generate(false);
  }
  const draw = useCallback(
    (width: number) =>
      plot({
        width,
        frameHeightPx: 130,
        marginLeft: 56,
        x: { ...valueAxis, nice: false, grid: false, label: "Step", domain: [0, training.plannedSteps] },
        y: { ...valueAxis, nice: false, label: "Loss", type: "log", tickFormat: ".2~g" },
        marks: [Plot.line(training.losses, { x: "step", y: "loss", stroke: colours.blue })],
      }),
    [training],
  );
  return (
    <>
      {!state.stepping.progress.value && (
        <p role="status">
          {doneSteps < training.plannedSteps ? "Stopped" : "Trained"} after {formatCount(doneSteps)} steps.{" "}
          <button disabled={!!progress.value} onClick={generateFromIt}>
            Generate from it
          </button>{" "}
          {doneSteps < training.plannedSteps && <button onClick={() => void state.resume()}>Resume</button>}
        </p>
      )}
      <Chart label="Training loss" draw={draw}>
        The denoiser’s mean squared error. Below, the same six samples as the model now draws them.
      </Chart>
      <Gallery samples={training.previews} />
    </>
  );
}

export function Training(): JSX.Element {
  const error = state.intake.error.value ?? state.stepping.error.value;
  return (
    <section aria-label="Train on your own masks">
      <h2>Train on your own masks</h2>
      {state.maskFiles.value ? (
        <>
          <Settings files={state.maskFiles.value} />
          {state.intake.progress.value && <Progress state={state.intake.progress.value} onCancel={state.forgetMasks} />}
          {state.summary.value && !state.stepping.progress.value && (
            <DropZone label="Case table" compact filesOnly onFiles={(files) => void state.addTables(files)}>
              Drop {state.summary.value.attributes.length > 0 ? "another" : "a"} case table to train on its groups.
            </DropZone>
          )}
        </>
      ) : (
        <>
          <DropZone label="Training masks" onFiles={(files) => void state.readMasks(files)}>
            <strong>Drop cup and disc masks, with a case table if you have groups</strong>
            <p class="muted">Training takes about a minute, on this computer.</p>
          </DropZone>
          <p class="row example-offer">
            <button onClick={() => void state.readExampleMasks()}>Use synthetic masks</button>
            <span class="muted">Samples of the built-in model, to try training without any data.</span>
          </p>
        </>
      )}
      {error && <Notice tone="error">{error}</Notice>}
      {state.stepping.progress.value && (
        <Progress state={state.stepping.progress.value} onCancel={state.stop} cancelLabel="Stop" />
      )}
      {state.training.value && <Course training={state.training.value} />}
    </section>
  );
}
