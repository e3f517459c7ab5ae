import type { AnalysisOptions } from "segfair/internal";
import type { Shown } from "../state";

/** What each control needs: the analysis on show, and the options with every choice filled in. */
export interface ControlProps extends Shown {
  options: Required<AnalysisOptions>;
}
