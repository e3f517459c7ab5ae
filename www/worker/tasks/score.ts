// Runs in workers. One holds the cohort, and the pool's score its batches.
import * as core from "segfair/internal";
import { byteSource, release } from "../byte-source";
import type { Content, Contents } from "../contents";

export interface FilePlace {
  handle: number;
  offset: number;
}

/** The answer, or the files to hand over before trying again. */
export type Attempt<Value> = { value: Value } | { lacking: number[] };

const held = new Map<number, Content>();
const lacking = new Set<number>();
let cohort: core.MaskCohort | undefined;
let viewed: { id: string; viewer: core.CaseViewer } | undefined;
let lastRead: FilePlace | undefined;

function opened(): core.MaskCohort {
  if (!cohort) throw new Error("The files are no longer open. Add them again.");
  return cohort;
}

function closeViewer(): void {
  viewed?.viewer.free();
  viewed = undefined;
}

/** Whatever `work` made of a file that this worker lacks is thrown away. */
function attempt<Value>(work: () => Value): Attempt<Value> {
  lacking.clear();
  try {
    const value = work();
    if (lacking.size === 0) return { value };
  } catch (thrown) {
    if (lacking.size === 0 || thrown instanceof WebAssembly.RuntimeError) throw thrown;
  }
  closeViewer();
  return { lacking: [...lacking] };
}

export function holdFiles(files: Contents): void {
  for (const [handle, file] of files) held.set(handle, file);
}

export function forgetFiles(): void {
  held.clear();
}

/** The core is told that the `fatal` ranges cannot be read, which keeps them out of its preview. */
export function openCohort(paths: string[], fatal: FilePlace[]): Attempt<core.Settings | undefined> {
  const source = byteSource(held, (handle) => lacking.add(handle));
  const read: core.ByteSource["read"] = (handle, offset, length) => {
    if (fatal.some((range) => range.handle === handle && range.offset === offset)) {
      throw new Error("it needs more memory than the browser gives");
    }
    lastRead = { handle, offset };
    return source.read(handle, offset, length);
  };
  closeViewer();
  cohort?.free();
  cohort = undefined;
  const files = paths.map((path, handle) => ({ handle, path }));
  return attempt(() => (cohort = new core.MaskCohort(files, { ...source, read })).settings());
}

export function poolCohort(options: core.PoolOptions): Attempt<core.PooledTables | undefined> {
  return attempt(() => opened().pool(options));
}

/** If a previewed file brings the core down, this says which. */
export function planCohort(choices: core.Choices): Attempt<core.Plan | { fatal: FilePlace }> {
  lastRead = undefined;
  closeViewer();
  try {
    return attempt(() => opened().plan(choices));
  } catch (thrown) {
    if (thrown instanceof WebAssembly.RuntimeError && lastRead) return { value: { fatal: lastRead } };
    throw thrown;
  }
}

type Method = Exclude<keyof core.MaskCohort, symbol>;

export type CohortCall = <Name extends Method>(
  method: Name,
  ...args: Parameters<core.MaskCohort[Name]>
) => Promise<ReturnType<core.MaskCohort[Name]>>;

export function callCohort(method: Method, args: unknown[]): unknown {
  return (opened() as unknown as Record<Method, (...args: unknown[]) => unknown>)[method](...args);
}

export function scoreBatch(payload: string, contents: Contents): string {
  const outcomes = core.scoreBatch(payload, byteSource(contents));
  release(contents);
  return outcomes;
}

function viewerOf(id: string): core.CaseViewer {
  if (viewed?.id !== id) {
    closeViewer();
    viewed = { id, viewer: opened().view(id) };
  }
  return viewed.viewer;
}

export function caseOverview(id: string, structure: string, method: number): Attempt<core.CaseOverview> {
  return attempt(() => viewerOf(id).overview(structure, method));
}

export function caseOutlines(id: string, structure: string, slice: number): core.SliceOutlines {
  return viewerOf(id).outlines(structure, slice);
}

export function casePhoto(id: string): Uint8Array | undefined {
  return viewerOf(id).photo();
}

export { exampleCohort, settingsFile } from "segfair/internal";
