// The models of this visit. None is ever replaced, so a trained model cannot be lost by opening or training another.
import { computed, effect, signal } from "@preact/signals";
import type { ModelSummary } from "segfair/internal";
import { setUnsaved } from "../components/unsaved";
import { download } from "../components/download";
import type { Dropped } from "../components/dropped";
import { messageOf } from "../components/Notice";
import { CoreWorker } from "../worker/bridge";
import type { ModelFiles } from "../worker/tasks/generate";

export interface PageModel {
  name: string;
  source: ModelFiles;
  summary: ModelSummary;
  /** For a model trained here. */
  isSaved?: boolean;
}

export const models = signal<PageModel[]>([]);
export const chosenKey = signal(0);
export const chosenModel = computed(() => models.value.find(({ source }) => source.key === chosenKey.value));
export const modelError = signal<string>();

const worker = new CoreWorker();
let nextKey = 0;
/** Half of a FairDiff pair, kept until the other half is dropped. */
let waitingFile: Dropped | undefined;

effect(() =>
  setUnsaved(
    "models",
    models.value.some(({ isSaved }) => isSaved === false),
  ),
);

/** Adds a model and chooses it. It takes the place of `supersedes`, an earlier stage of the same training. */
export async function addModel(
  name: string,
  files: Dropped[],
  isSaved?: boolean,
  supersedes?: number,
): Promise<number> {
  const source = { key: nextKey++, files };
  const summary = await worker.call("summariseModel", source);
  models.value = [
    ...models.value.filter((model) => model.source.key !== supersedes),
    { name, source, summary, isSaved },
  ];
  chosenKey.value = source.key;
  return source.key;
}

export function addBundledModel(): void {
  if (nextKey === 0) addModel("Phantoms (built in)", []).catch((thrown) => (modelError.value = messageOf(thrown)));
}

export async function openModel(dropped: Dropped[]): Promise<void> {
  const [only] = dropped.length === 1 && /\.pth?$/i.test(dropped[0]?.path ?? "") ? dropped : [];
  const files = only && waitingFile ? [waitingFile, only] : dropped;
  waitingFile = files.length === 1 ? only : undefined;
  try {
    const largest = files.reduce((a, b) => (b.file.size > a.file.size ? b : a));
    await addModel(largest.file.name, files);
    modelError.value = undefined;
  } catch (thrown) {
    modelError.value = messageOf(thrown);
  }
}

export function saveModel(model: PageModel): void {
  for (const { file } of model.source.files) download(file.name, file);
  models.value = models.value.map((other) => (other === model ? { ...model, isSaved: true } : other));
}
