import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { CaseSelection } from "segfair/internal";
import { countFolders, fromDrop } from "../components/dropped";
import { DropZone, mayLackFiles } from "../components/DropZone";
import { entriesFail } from "../components/folders";
import { Notice } from "../components/Notice";
import { Progress } from "../components/Progress";
import { mayDiscard } from "../components/unsaved";
import { CaseViewer } from "./CaseViewer";
import { DroppedFiles } from "./DroppedFiles";
import { Namesakes } from "./Namesakes";
import { Results } from "./results/Results";
import { study } from "./results/state";
import { Review } from "./review/Review";
import { RunSummary } from "./RunSummary";
import "./score.css";
import {
  addFiles,
  cancel,
  dropped,
  error,
  isOutdated,
  isReviewing,
  loadExample,
  progress,
  reportError,
  startOver,
  warmUp,
} from "./state";
import { ScoreTables } from "./tables/ScoreTables";

/** Drawing the review for a shorter run would only slow it down and flash by. */
const briefRunMs = 700;

function Welcome(): JSX.Element {
  useEffect(warmUp, []);
  return (
    <>
      <h1>Does the model serve every group equally?</h1>
      <p class="lead">
        Score segmentation masks by demographic group: Dice, IoU and surface distances, equity-scaled as in the FairDiff
        paper, with an interval on every gap.
      </p>
      <DropZone label="Masks and case table" onListing={addFiles}>
        <h2 class="drop-title">Drop the true masks, the predictions and a case table</h2>
        <p class="muted">
          All at once or one by one, as folders or zips. PNG, NIfTI, NumPy, NRRD, MHA, TIFF and more; CSV or Excel.
        </p>
      </DropZone>
      <p class="row example-offer">
        <button class="primary" onClick={loadExample}>
          Try the example
        </button>
        <span class="muted">A synthetic cohort with a planted gap, made and scored in this page.</span>
      </p>
      <dl class="welcome-facts">
        <div>
          <dt>Private</dt>
          <dd>Masks are read and scored on this computer. Turn the network off and see.</dd>
        </div>
        <div>
          <dt>Careful</dt>
          <dd>A missed structure or a broken file is counted and named. It never improves a mean.</dd>
        </div>
        <div>
          <dt>Already scored?</dt>
          <dd>Drop per-case score tables, from segfair or another tool, in place of masks.</dd>
        </div>
      </dl>
    </>
  );
}

function askAndStartOver(): void {
  if (mayDiscard("scores", "The per-case scores have not been downloaded. Discard them?")) startOver();
}

/** A drop beside the boxes counts too. */
function takeDropsAnywhere(): () => void {
  function onDrop({ target, dataTransfer }: DragEvent): void {
    if (!dataTransfer?.types.includes("Files") || (target as Element).closest(".drop-zone")) return;
    mayLackFiles.value = entriesFail && countFolders(dataTransfer) > 0;
    fromDrop(dataTransfer).then((files) => files.length > 0 && addFiles(files), reportError);
  }
  addEventListener("drop", onDrop);
  return () => removeEventListener("drop", onDrop);
}

export function ScoreView(): JSX.Element {
  const selection = useSignal<CaseSelection>();
  useEffect(takeDropsAnywhere, []);
  const failure = error.value && (
    <div class="pinned">
      <Notice tone="error">{error.value}</Notice>
    </div>
  );
  if (dropped.value.length === 0 && !progress.value) {
    return (
      <>
        {failure}
        <Welcome />
      </>
    );
  }
  const isBrief = progress.value && performance.now() - progress.value.startedMs < briefRunMs;
  const isUpToDate = study.value && !isOutdated.value;
  const showsResults = isUpToDate && !isReviewing.value;
  const back = isUpToDate ? () => (isReviewing.value = false) : undefined;
  return (
    <>
      <div class="score-heading">
        <h1>{showsResults ? "Scores by group" : "Your files"}</h1>
        <DropZone label="More files" onListing={addFiles} compact>
          <span class="muted">Drop more files</span>
        </DropZone>
        <button onClick={askAndStartOver}>Start over</button>
      </div>
      {failure}
      {progress.value && <Progress state={progress.value} onCancel={cancel} />}
      <Namesakes />
      {!progress.value && !showsResults && <DroppedFiles />}
      <ScoreTables />
      {showsResults ? <RunSummary /> : !isBrief && <Review onBack={back} />}
      {study.value && !showsResults && <h2>{isUpToDate ? "Results" : "Earlier results"}</h2>}
      {study.value && <Results onOpenCases={(cases) => (selection.value = cases)} />}
      {selection.value && <CaseViewer selection={selection.value} onClose={() => (selection.value = undefined)} />}
    </>
  );
}
