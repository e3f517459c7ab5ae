// Runs in workers: sampling, and the samples' files.
import {
  DiffusionGpu,
  DiffusionModel,
  type GeneratedSample,
  type GpuDiffusionModel,
  type ModelInfo,
  type ModelSummary,
  type SampleFile,
  sampleFiles,
  sampleTable,
  type SampleFormat,
  type SampleOrder,
  type SampleSettings,
  SampleZip,
} from "segfair/internal";
import { type Dropped, filesByHandle, givenFiles } from "../../components/dropped";
import { byteSource } from "../byte-source";

export { sampleTable, whyNotChecked } from "segfair/internal";

/** Lets any worker open a model. With no files it is the bundled one. */
export interface ModelFiles {
  key: number;
  files: Dropped[];
}

let loaded: { key: number; model: DiffusionModel; onGpu?: GpuDiffusionModel } | undefined;
let gpu: DiffusionGpu | undefined;
let zip: { writer: SampleZip; pieces: Blob[] } | undefined;

function load({ key, files }: ModelFiles): NonNullable<typeof loaded> {
  if (loaded?.key === key) return loaded;
  const source = byteSource(filesByHandle(files, files.keys()));
  const model = files.length > 0 ? DiffusionModel.open(givenFiles(files), source) : DiffusionModel.bundled();
  loaded?.model.free();
  return (loaded = { key, model });
}

export function summariseModel(model: ModelFiles): ModelSummary {
  return load(model).model.summary();
}

export function orderSamples(model: ModelFiles, count: number, group: string | undefined): SampleOrder[] {
  return load(model).model.orders(count, group);
}

export function orderEqualScale(model: ModelFiles): SampleOrder[] {
  return load(model).model.equalScaleOrders();
}

export function sampleOnCpu(model: ModelFiles, orders: SampleOrder[], settings: SampleSettings): GeneratedSample[] {
  return load(model).model.sample(orders, settings);
}

export async function openGpu(): Promise<{ name: string; isHardware: boolean }> {
  gpu ??= await DiffusionGpu.open();
  return { name: gpu.name, isHardware: gpu.isHardware };
}

export async function sampleOnGpu(
  model: ModelFiles,
  orders: SampleOrder[],
  settings: SampleSettings,
): Promise<GeneratedSample[]> {
  gpu ??= await DiffusionGpu.open();
  const current = load(model);
  return (current.onGpu ??= gpu.load(current.model)).sample(orders, settings);
}

export function filesOfSamples(info: ModelInfo, samples: GeneratedSample[], formats: SampleFormat[]): SampleFile[] {
  return samples.flatMap((sample) => sampleFiles(info, sample, formats));
}

/** Drops any zip that was left unfinished. */
export function startZip(): void {
  // The browser keeps blobs outside the page's memory, on disk if need be.
  const pieces: Blob[] = [];
  zip?.writer.free();
  zip = { pieces, writer: new SampleZip((piece) => pieces.push(new Blob([piece]))) };
}

function openZip(): NonNullable<typeof zip> {
  if (!zip) throw new Error("The zip is no longer in memory. Download it again.");
  return zip;
}

export function addToZip(files: SampleFile[]): void {
  openZip().writer.add(files);
}

export function finishZip(): Blob {
  const { writer, pieces } = openZip();
  zip = undefined;
  writer.finish();
  return new Blob(pieces);
}

/** Samples of the built-in model with their table, to try training on. */
export function exampleTrainingFiles(count: number): SampleFile[] {
  const model = DiffusionModel.bundled();
  const [{ info }, samples] = [model.summary(), model.sample(model.orders(count), { seed: 1 })];
  model.free();
  const records = samples.map(({ record }) => record);
  return [sampleTable(info, records), ...filesOfSamples(info, samples, ["masks"])];
}
