// Runs in the one worker that holds the training masks.
import {
  type GeneratedSample,
  type GivenFile,
  type ModelInfo,
  type NearestTrainingMask,
  type RealDistances,
  type SampleCopyCheck,
  TrainingReader,
  type TrainingSession,
  type TrainingSummary,
} from "segfair/internal";
import { type Dropped, filesByHandle, givenFiles } from "../../components/dropped";
import { byteSource } from "../byte-source";
import type { Contents } from "../contents";

const previewCount = 6;

let reader: TrainingReader | undefined;
let opened: TrainingSession | undefined;
let copyCheck: { fingerprint: string | undefined; check: SampleCopyCheck } | undefined;

function session(): TrainingSession {
  if (!opened) throw new Error("The training masks are no longer in memory. Drop them again.");
  return opened;
}

/** Gives the number of files to read. */
export function openTrainingMasks(files: GivenFile[], contents: Contents, labels: string | undefined): number {
  reader = new TrainingReader(files, byteSource(contents), labels);
  return reader.fileCount;
}

/** Gives how many files have been read in all. */
export function readTrainingMasks(count: number): number {
  const done = reader?.read(count) ?? Infinity;
  if (done === reader?.fileCount) [opened, reader] = [reader.finish(), undefined];
  return done;
}

export function addTrainingTables(files: Dropped[]): void {
  session().addTables(givenFiles(files), byteSource(filesByHandle(files, files.keys())));
}

export function joinedTrainingTable(): Uint8Array | undefined {
  return session().joinedTable();
}

export function groupTrainingMasks(column: string | undefined): TrainingSummary {
  return session().groupBy(column);
}

export function startTraining(steps: number): void {
  session().start(steps, 0);
}

/** Gives the mean loss. */
export function advanceTraining(steps: number): number | undefined {
  return session().advance(steps);
}

export function previewTraining(): GeneratedSample[] {
  const model = session().model();
  try {
    return model.sample(model.orders(previewCount), {});
  } finally {
    model.free();
  }
}

export function trainedModelBytes(): Uint8Array {
  const model = session().model();
  try {
    return model.toSafetensors();
  } finally {
    model.free();
  }
}

/** Throws unless these masks are the model's own training set. */
function checkOf(model: ModelInfo): SampleCopyCheck {
  if (!copyCheck || copyCheck.fingerprint !== model.training_fingerprint) {
    const check = session().copyCheck(model);
    copyCheck?.check.free();
    copyCheck = { fingerprint: model.training_fingerprint, check };
  }
  return copyCheck.check;
}

export function realDistances(model: ModelInfo): RealDistances {
  return checkOf(model).realDistances();
}

export function nearestTrainingMasks(model: ModelInfo, outlines: Float32Array[]): (NearestTrainingMask | undefined)[] {
  return outlines.map((points) => checkOf(model).nearest(points));
}
