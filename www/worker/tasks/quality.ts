// Runs in workers. Any worker reads images; one of them holds both sets and compares them.
import {
  type CaseTableFile,
  type Entry,
  FeatureExtractor,
  type GivenFile,
  type GroupChoice,
  imageThumbnail,
  planQualitySet,
  type Preprocessing,
  type QualityOptions,
  type QualityReport,
  QualityRun,
  QualitySet,
  type QualityStep,
  type QualityWork,
  type SetPlan,
  type SetProjection,
  type SetSide,
  type SideChoice,
  splitQualityPlan,
} from "segfair/internal";
import { byteSource } from "../byte-source";
import type { Contents } from "../contents";

export { qualityCsv, qualityExample, qualityJson } from "segfair/internal";

export type Features =
  | { kind: "pixels" }
  | { kind: "outlines"; choices: Partial<Record<SetSide, SideChoice>> }
  | { kind: "network"; file: File; preprocessing: Preprocessing | undefined };

export interface Batch {
  array: Uint8Array;
  description: string;
}

export type Stage = [name: string, done: number, total: number];

export type Preview = { png: Uint8Array } | { points: Float32Array } | undefined;

const stageIntervalMs = 100;

let extractor: Promise<FeatureExtractor> | undefined;
const sets: Partial<Record<SetSide, QualitySet>> = {};
let started: QualityRun | undefined;
let stages: BroadcastChannel | undefined;
let lastStageMs = 0;

/** A call gives only one reply, so progress within it travels on a channel of its own. */
export function reportQualityStagesOn(channelName: string): void {
  stages = new BroadcastChannel(channelName);
}

function onStage(...stage: Stage): void {
  if (performance.now() - lastStageMs < stageIntervalMs) return;
  lastStageMs = performance.now();
  stages?.postMessage(stage);
}

async function makeExtractor(features: Features): Promise<FeatureExtractor> {
  if (features.kind !== "network") return FeatureExtractor[features.kind]();
  const bytes = new Uint8Array(await features.file.arrayBuffer());
  return FeatureExtractor.network(features.file.name, bytes, features.preprocessing);
}

/** A worker keeps the features of its first call: workers are ended when the choice changes. */
async function read(plan: SetPlan, files: Contents, features: Features): Promise<QualitySet> {
  return (await (extractor ??= makeExtractor(features))).read(plan, byteSource(files), onStage);
}

function pack(set: QualitySet): Batch {
  const packed = set.pack();
  const batch = { array: packed.array, description: packed.description };
  packed.free();
  return batch;
}

function held<Value>(value: Value | undefined): Value {
  if (!value) throw new Error("The sets are no longer in memory. Compare them again.");
  return value;
}

/** The whole plan, and its parts of `partSize` samples. */
export function planSet(
  name: string,
  given: GivenFile[],
  files: Contents,
  masks: SideChoice | undefined,
  partSize: number,
): [SetPlan, SetPlan[]] {
  const plan = planQualitySet(name, given, byteSource(files), masks);
  return [plan, splitQualityPlan(plan, partSize)];
}

export async function extractBatch(plan: SetPlan, files: Contents, features: Features): Promise<Batch> {
  const set = await read(plan, files, features);
  const batch = pack(set);
  set.free();
  return batch;
}

export function holdBatch(side: SetSide, { array, description }: Batch): void {
  (sets[side] ??= new QualitySet()).append(array, description);
}

/** A matrix is read where it is compared, so that it is in memory only once. */
export async function holdWholeSet(side: SetSide, plan: SetPlan, files: Contents, features: Features): Promise<void> {
  sets[side] = await read(plan, files, features);
}

function run(): QualityRun {
  return (started ??= new QualityRun());
}

export function recordHeldSet(side: SetSide): void {
  run().record(side, held(sets[side]));
}

export function setQualityOptions(options: QualityOptions): void {
  run().setOptions(options);
}

export function setQualityGrouping(tables: CaseTableFile[], choice: GroupChoice): void {
  run().setGrouping(tables, choice);
}

export function leaveOutUnreadable(): void {
  run().leaveOutUnreadable();
}

export function nextQualityWork(): QualityWork {
  return run().nextWork();
}

export function computeQuality(): QualityStep {
  return run().compute(onStage);
}

export function projectSets(): SetProjection {
  return run().projection(onStage);
}

export function finishQuality(): QualityReport {
  return run().finish();
}

export function saveFeatures(side: SetSide): Uint8Array {
  return held(sets[side]).save();
}

/** From the sample's own file where there is one, and otherwise from its features. */
export function samplePreview(side: SetSide, index: number, entry: Entry | undefined, files: Contents): Preview {
  const points = held(sets[side]).points(index);
  if (points) return { points };
  const png = entry ? imageThumbnail(entry, byteSource(files)) : held(sets[side]).picture(index);
  return png && { png };
}
