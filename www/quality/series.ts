import { colours } from "../components/palette";
import type { Series } from "../components/plot";
import type { Side } from "./tasks";

/** How each set is drawn. */
export const sideSeries: Record<Side, Series> = {
  real: { label: "Real", colour: colours.blue, symbol: "circle" },
  generated: { label: "Generated", colour: colours.orange, symbol: "triangle" },
};
