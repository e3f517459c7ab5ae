import type { Dropped } from "./dropped";

/** Cup and disc masks that one view hands to another. */
export interface MaskSet {
  masks: Dropped[];
  table: Dropped | undefined;
  /** Where they were not worked out from the masks. */
  labels?: string;
}

/** `training` is given only when it is known to be the set that the samples' model was trained on. */
export type CompareSamples = (samples: MaskSet, training: MaskSet | undefined) => void;
