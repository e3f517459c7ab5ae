// Runs in workers. Any worker reads images; one of them holds both sets and compares them.
import {
  type Entry,
  FeatureExtractor,
  type FileProblem,
  type GivenFile,
  type GroupChoice,
  type GroupQuality,
  imageThumbnail,
  planQualitySet,
  type Preprocessing,
  QualityComparison,
  type QualityOptions,
  QualitySet,
  type QualitySummary,
  type SampleGroup,
  type SampleGroups,
  type SetPlan,
  type SetProjection,
  type SideChoice,
  splitQualityPlan,
} from "segfair";
import type { Dropped } from "../components/dropped";
import { byteSource } from "../worker/byte-source";
import type { Contents } from "../worker/contents";

export { defaultQualityOptions, qualityCsv, qualityExample, qualityJson, qualityMetrics } from "segfair";

export type Side = "real" | "generated";

export type Features =
  | { kind: "pixels" }
  | { kind: "outlines"; choices: Partial<Record<Side, SideChoice>> }
  | { kind: "network"; file: File; preprocessing: Preprocessing | undefined };

export interface Batch {
  array: Uint8Array;
  description: string;
}

export type Stage = [name: string, done: number, total: number];

export type Likeness = { png: Uint8Array } | { points: Float32Array } | undefined;

const stageIntervalMs = 100;

let extractor: Promise<FeatureExtractor> | undefined;
const sets: Partial<Record<Side, QualitySet>> = {};
let comparison: QualityComparison | undefined;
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

export function holdBatch(side: Side, { array, description }: Batch): void {
  (sets[side] ??= new QualitySet()).append(array, description);
}

/** A matrix is read where it is compared, so that it is in memory only once. */
export async function holdWholeSet(side: Side, plan: SetPlan, files: Contents, features: Features): Promise<void> {
  sets[side] = await read(plan, files, features);
}

export function filesLeftOut(): FileProblem[] {
  return [...held(sets.real).leftOut(), ...held(sets.generated).leftOut()];
}

export function compareHeldSets(options: QualityOptions): QualitySummary {
  comparison?.free();
  comparison = undefined;
  comparison = new QualityComparison(held(sets.real), held(sets.generated), options, onStage);
  return comparison.summary();
}

export function projectSets(): SetProjection {
  return held(comparison).projection(onStage);
}

export async function findSampleGroups(
  tables: Partial<Record<Side, Dropped>>,
  choice: GroupChoice,
): Promise<SampleGroups> {
  for (const side of ["real", "generated"] as const) {
    const bytes = await tables[side]?.file.arrayBuffer();
    held(comparison).setTable(side === "generated", tables[side]?.path ?? "", bytes && new Uint8Array(bytes));
  }
  return held(comparison).groups(choice);
}

export function scoreSampleGroup(group: SampleGroup | undefined, patients: number[]): GroupQuality {
  return held(comparison).group(group, Uint32Array.from(patients), onStage);
}

export function saveFeatures(side: Side): Uint8Array {
  return held(sets[side]).save();
}

/** From the sample's own file where there is one, and otherwise from its features. */
export function sampleLikeness(side: Side, index: number, entry: Entry | undefined, files: Contents): Likeness {
  const points = held(sets[side]).points(index);
  if (points) return { points };
  const png = entry ? imageThumbnail(entry, byteSource(files)) : held(sets[side]).picture(index);
  return png && { png };
}
