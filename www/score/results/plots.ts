// Each chart as a small function from numbers to a drawing and its points.
import * as Plot from "@observablehq/plot";
import type { Agreement, CasePoint, GroupDifference, GroupedScores, ScoreChart } from "segfair/internal";
import { colours, seriesColour } from "../../components/palette";
import { plot, roomPx, type Series, shortLabel, valueAxis } from "../../components/plot";

/** A point that opens cases: one case, one group, or all of a method's. */
export interface Target {
  text: string;
  method?: string;
  group?: number;
  id?: string;
}

export interface Drawing {
  draw: (widthPx: number) => Element;
  targets: Target[];
}

const seriesOf = (labels: string[]): Series[] => labels.map((label, index) => ({ label, colour: seriesColour(index) }));
const figure = (value: number): string => value.toPrecision(4);

/** One row for each group, at its index. */
function groupAxis(labels: string[]): Plot.ScaleOptions {
  const tickFormat = (group: number): string => shortLabel(labels[group]);
  return { domain: [labels.length - 0.5, -0.5], ticks: [...labels.keys()], tickFormat, tickSize: 0, label: null };
}

/** Dots that carry their place in `targets`, for `PointChart`. */
function targetDots(targets: Target[], options: Plot.DotOptions): Plot.Dot {
  return Plot.dot(targets, {
    title: "text",
    ...options,
    render(index, scales, values, dimensions, context, next) {
      const dots = next?.(index, scales, values, dimensions, context) ?? null;
      index.forEach((target, place) => dots?.children[place]?.setAttribute("data-target", String(target)));
      return dots;
    },
  });
}

/** One structure and metric, for each method. */
export function forestPlot(methods: GroupedScores[], axis: string): Drawing {
  const labels = methods[0]?.groups.map(({ group }) => group) ?? [];
  const offset = (place: number): number => (place - (methods.length - 1) / 2) / (methods.length + 1);
  const targets = methods.flatMap(({ method, groups }, place) =>
    groups.flatMap(({ mean, group: label }, group) =>
      mean
        ? {
            text: `${label}, ${method}: ${figure(mean.value)}`,
            method,
            group,
            x: mean.value,
            y: group + offset(place),
            fill: seriesColour(place),
            ...mean.interval,
          }
        : [],
    ),
  );
  const names = methods.length > 1 ? methods.map(({ method }) => method) : [];
  const draw = (width: number): Element =>
    plot({
      width,
      frameHeightPx: labels.length * (18 + 9 * methods.length),
      marginLeft: roomPx(labels),
      series: seriesOf(names),
      x: { ...valueAxis, label: axis, tickSpacing: 70 },
      y: groupAxis(labels),
      marks: [
        Plot.ruleX(methods, {
          x: "overall",
          stroke: (_, place) => seriesColour(place),
          strokeDasharray: "2 3",
          strokeOpacity: 0.7,
        }),
        Plot.ruleY(targets, { y: "y", x1: "low", x2: "high", stroke: "fill", strokeWidth: 1.8 }),
        targetDots(targets, { x: "x", y: "y", fill: "fill", r: 4 }),
      ],
    });
  return { draw, targets };
}

/** For each method, its best group's lead over its worst: as it is, and with the covariates held equal. */
export function adjustedPlot(methods: GroupedScores[], axis: string, heldEqual: string): Drawing {
  const kinds = [
    { label: "as it is", colour: colours.orange },
    { label: heldEqual, colour: colours.blue },
  ];
  const labels: string[] = [];
  const targets = methods.flatMap(({ method, groups, disparity, adjusted }) => {
    if (!disparity) return [];
    const { worst, best } = disparity;
    const isPair = ({ first, second }: GroupDifference): boolean =>
      first === Math.min(worst, best) && second === Math.max(worst, best);
    const sign = (disparity.differences.find(isPair)?.difference.value ?? 0) < 0 ? -1 : 1;
    const row =
      labels.push(`${methods.length > 1 ? `${method}: ` : ""}${groups[worst]?.group} vs ${groups[best]?.group}`) - 1;
    return [disparity, adjusted].flatMap((of, place) => {
      const pair = of?.differences.find(isPair);
      if (!pair) return [];
      const x = sign * pair.difference.value;
      const [low, high] = [pair.simultaneous?.low, pair.simultaneous?.high].map((limit) => sign * (limit ?? NaN));
      const text = `${labels[row]}, ${kinds[place]?.label}: ${figure(x)}`;
      return { text, method, group: worst, x, y: row + (place - 0.5) * 0.36, fill: kinds[place]?.colour, low, high };
    });
  });
  const draw = (width: number): Element =>
    plot({
      width,
      frameHeightPx: labels.length * 46,
      marginLeft: roomPx(labels),
      series: kinds,
      x: { ...valueAxis, label: `Gap in ${axis}`, tickSpacing: 70, zero: true },
      y: groupAxis(labels),
      marks: [
        Plot.ruleX([0]),
        Plot.ruleY(targets, { y: "y", x1: "low", x2: "high", stroke: "fill", strokeWidth: 1.8 }),
        targetDots(targets, { x: "x", y: "y", fill: "fill", r: 4 }),
      ],
    });
  return { draw, targets };
}

export function tradeOffPlot(methods: GroupedScores[], axis: string): Drawing {
  const targets = methods.flatMap(({ method, overall, disparity }, place) =>
    disparity && overall != null
      ? {
          text: `${method}: ${figure(overall)}, gap ${figure(disparity.gap.value)}`,
          method,
          x: overall,
          y: disparity.gap.value,
          fill: seriesColour(place),
          ...disparity.gap.interval,
        }
      : [],
  );
  const names = methods.map(({ method }) => method);
  const draw = (width: number): Element =>
    plot({
      width,
      frameHeightPx: 206,
      marginLeft: 56,
      series: seriesOf(names),
      x: { ...valueAxis, label: `Overall: ${axis}`, inset: 12, tickSpacing: 70 },
      y: { ...valueAxis, label: "Gap between groups", zero: true },
      marks: [
        Plot.ruleX(targets, { x: "x", y1: "low", y2: "high", stroke: "fill", strokeWidth: 1.8 }),
        targetDots(targets, { x: "x", y: "y", fill: "fill", r: 4.5 }),
      ],
    });
  return { draw, targets };
}

function caseTargets(points: CasePoint[]): (Target & CasePoint & { fill: string; row?: number })[] {
  return points.map((point) => ({
    ...point,
    text: `${point.id}: ${figure(point.value)}`,
    fill: point.group == null ? colours.grey : seriesColour(point.group),
    row: point.group ?? undefined,
    group: undefined,
  }));
}

export function distributionPlot({ points, percentiles }: ScoreChart, labels: string[], axis: string): Drawing {
  const targets = caseTargets(points).filter(({ row }) => row !== undefined);
  // The golden ratio spreads the dots evenly, and the same way every time.
  const jittered = ({ row = 0 }: { row?: number }, index: number): number =>
    row + (((index * 0.618034) % 1) - 0.5) * 0.7;
  const boxes = percentiles.flatMap((of, y) =>
    of ? { y, p5: of[0], p25: of[1], p50: of[2], p75: of[3], p95: of[4], top: y - 0.2, bottom: y + 0.2 } : [],
  );
  const draw = (width: number): Element =>
    plot({
      width,
      frameHeightPx: 54 * labels.length,
      marginLeft: roomPx(labels),
      x: { ...valueAxis, label: axis, tickSpacing: 70 },
      y: groupAxis(labels),
      marks: [
        targetDots(targets, { x: "value", y: jittered, fill: "fill", fillOpacity: 0.5, r: 2.5 }),
        Plot.ruleY(boxes, { y: "y", x1: "p5", x2: "p95", pointerEvents: "none" }),
        Plot.rect(boxes, {
          x1: "p25",
          x2: "p75",
          y1: "top",
          y2: "bottom",
          stroke: "currentColor",
          pointerEvents: "none",
        }),
        Plot.ruleX(boxes, { x: "p50", y1: "top", y2: "bottom", strokeWidth: 2.2, pointerEvents: "none" }),
      ],
    });
  return { draw, targets };
}

function scatter(
  points: CasePoint[],
  labels: string[],
  x: Plot.ScaleOptions,
  y: string,
  lines: Plot.Markish[],
): Drawing {
  const targets = caseTargets(points).filter(({ against }) => against != null);
  const draw = (width: number): Element =>
    plot({
      width,
      frameHeightPx: 226,
      marginLeft: 52,
      series: seriesOf(labels),
      x: { ...valueAxis, tickSpacing: 60, ...x },
      y: { ...valueAxis, label: y },
      marks: [targetDots(targets, { x: "against", y: "value", fill: "fill", fillOpacity: 0.45, r: 2.5 }), ...lines],
    });
  return { draw, targets };
}

export function sizePlot({ points, trends }: ScoreChart, labels: string[], axis: string, sizeAxis: string): Drawing {
  const lines = trends.map((trend, group) =>
    Plot.line(trend, { stroke: seriesColour(group), strokeWidth: 2.5, pointerEvents: "none" }),
  );
  return scatter(points, labels, { label: sizeAxis, tickFormat: "~s" }, axis, lines);
}

export function blandAltmanPlot({ points, bias, limits }: Agreement, labels: string[], ratio: string): Drawing {
  const lines = [
    Plot.ruleY([bias], { pointerEvents: "none" }),
    Plot.ruleY([limits.low, limits.high], { strokeDasharray: "4 3", pointerEvents: "none" }),
  ];
  return scatter(points, labels, { label: `Mean of true and predicted ${ratio}` }, "Predicted minus true", lines);
}
