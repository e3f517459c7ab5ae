// Runs in workers. One holds the cohort, and the pool's score its batches.
import * as core from "segfair";
import { type Dropped, filesByHandle, givenFiles } from "../components/dropped";
import { byteSource, preloadedByteSource } from "../worker/byte-source";

export interface FileRange {
  handle: number;
  offset: number;
}

let cohort: core.MaskCohort | undefined;
let viewed: { id: string; viewer: core.CaseViewer } | undefined;
let lastRead: FileRange | undefined;

function opened(): core.MaskCohort {
  if (!cohort) throw new Error("The files are no longer open. Add them again.");
  return cohort;
}

/** The core is told that the `fatal` ranges cannot be read, which keeps them out of its sample. */
export function openCohort(dropped: Dropped[], fatal: FileRange[]): core.Settings | undefined {
  const source = byteSource(filesByHandle(dropped, dropped.keys()));
  cohort?.free();
  cohort = viewed = undefined;
  cohort = new core.MaskCohort(givenFiles(dropped), {
    read(handle, offset, length) {
      if (fatal.some((range) => range.handle === handle && range.offset === offset)) {
        throw new Error("it needs more memory than the browser gives");
      }
      lastRead = { handle, offset };
      return source.read(handle, offset, length);
    },
  });
  return cohort.settings();
}

/** If a sampled file brings the core down, this says which. */
export function planCohort(choices: core.Choices): core.Plan | { fatal: FileRange } {
  lastRead = viewed = undefined;
  try {
    return opened().plan(choices);
  } catch (thrown) {
    if (thrown instanceof WebAssembly.RuntimeError && lastRead) return { fatal: lastRead };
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

export async function scoreBatch(payload: string, files: Map<number, File>): Promise<string> {
  return core.scoreBatch(payload, await preloadedByteSource(files));
}

function viewerOf(id: string): core.CaseViewer {
  if (viewed?.id !== id) {
    viewed?.viewer.free();
    viewed = undefined;
    viewed = { id, viewer: opened().view(id) };
  }
  return viewed.viewer;
}

export function caseOverview(id: string, structure: string, method: number): core.CaseOverview {
  return viewerOf(id).overview(structure, method);
}

export function caseOutlines(id: string, structure: string, slice: number): core.SliceOutlines {
  return viewerOf(id).outlines(structure, slice);
}

export function casePhoto(id: string): Uint8Array | undefined {
  return viewerOf(id).photo();
}

export { exampleCohort, settingsFile } from "segfair";
