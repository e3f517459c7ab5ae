import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { DropZone } from "../components/DropZone";
import type { CompareSamples } from "../components/mask-set";
import { Notice } from "../components/Notice";
import { Progress } from "../components/Progress";
import { Controls } from "./Controls";
import { copyJobs } from "./copy-check";
import "./generate.css";
import { addBundledModel, chosenModel, modelError, openModel } from "./models";
import { Samples } from "./Samples";
import { cancel, findGpu, gpuFailure, progress, run, samplingError } from "./sampling";
import { Training } from "./Training";

export function GenerateView({ onCompare }: { onCompare: CompareSamples }): JSX.Element {
  useEffect(() => {
    addBundledModel();
    void findGpu();
  }, []);
  return (
    <>
      <h1>Generate synthetic masks</h1>
      <p class="lead">
        A point-cloud diffusion model turns noise into optic disc and cup outlines. Try the built-in model, then train
        one on your own masks to top up the groups that you have too few of.
      </p>
      {chosenModel.value && <Controls model={chosenModel.value} />}
      {progress.value && <Progress state={progress.value} onCancel={cancel} />}
      {!!copyJobs.progress.value?.total && <Progress state={copyJobs.progress.value} onCancel={copyJobs.cancel} />}
      {samplingError.value && <Notice tone="error">{samplingError.value}</Notice>}
      {gpuFailure.value && <Notice tone="warning">The CPU took over from WebGPU: {gpuFailure.value}.</Notice>}
      {run.value && <Samples run={run.value} onCompare={onCompare} />}
      <Training />
      <h2>Open a model</h2>
      <DropZone label="Model files" compact filesOnly onFiles={(files) => void openModel(files)}>
        Drop a saved <code>.safetensors</code> model, or a FairDiff <code>.pt</code> checkpoint with its stats file.
      </DropZone>
      {modelError.value && <Notice tone="error">{modelError.value}</Notice>}
    </>
  );
}
