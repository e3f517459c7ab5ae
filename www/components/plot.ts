// The look that all charts share.
import * as Plot from "@observablehq/plot";

const maxLabelLength = 28;
const characterPx = 6.8;
const legendLinePx = 16;
const marginTopPx = 12;
const marginBottomPx = 40;

export const valueAxis = { labelAnchor: "center", labelArrow: "none", nice: true, grid: true } as const;

export function shortLabel(text = ""): string {
  return text.length > maxLabelLength ? `${text.slice(0, maxLabelLength - 1)}…` : text;
}

/** The width that the longest of the labels needs. */
export function roomPx(labels: string[]): number {
  return 14 + characterPx * Math.max(0, ...labels.map((text) => shortLabel(text).length));
}

export interface Series {
  label: string;
  colour: string;
  symbol?: Plot.SymbolName;
}

/** In lines above the frame. Plot's own legend is HTML, which a saved chart would lack. */
function legend(series: Series[], widthPx: number): { marks: Plot.Markish[]; heightPx: number } {
  let [line, leftPx] = [0, 0];
  const placed = series.map((one) => {
    const ownPx = 8 + roomPx([one.label]);
    if (leftPx > 0 && leftPx + ownPx > widthPx) [line, leftPx] = [line + 1, 0];
    leftPx += ownPx;
    return { ...one, line, dx: leftPx - ownPx + 5 };
  });
  const heightPx = series.length > 0 ? (line + 1) * legendLinePx : 0;
  const marks = placed.flatMap(({ label, colour, symbol, line, dx }) => {
    const place = { frameAnchor: "top-left", dy: line * legendLinePx - heightPx } as const;
    return [
      Plot.dot([0], { ...place, dx, r: 3.5, fill: colour, symbol }),
      Plot.text([shortLabel(label)], { ...place, dx: dx + 8, textAnchor: "start", lineAnchor: "middle" }),
    ];
  });
  return { marks, heightPx };
}

interface Options extends Omit<Plot.PlotOptions, "height"> {
  width: number;
  marginLeft: number;
  /** Without the legend and the axis. */
  frameHeightPx: number;
  series?: Series[];
}

/** Colours and symbols are given as they are drawn, with no scale. */
export function plot({ frameHeightPx, series = [], marks = [], ...options }: Options): Element {
  const key = legend(series, options.width - options.marginLeft);
  const marginTop = marginTopPx + key.heightPx;
  return Plot.plot({
    style: { fontSize: "11px" },
    height: marginTop + frameHeightPx + marginBottomPx,
    marginTop,
    marginBottom: marginBottomPx,
    color: { type: "identity" },
    symbol: { type: "identity" },
    marks: [...marks, ...key.marks],
    ...options,
  });
}
