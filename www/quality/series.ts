import type { SetSide } from "segfair/internal";
import { colours } from "../components/palette";
import type { Series } from "../components/plot";

/** How each set is drawn. */
export const sideSeries: Record<SetSide, Series> = {
  real: { label: "Real", colour: colours.blue, symbol: "circle" },
  generated: { label: "Generated", colour: colours.orange, symbol: "triangle" },
};
