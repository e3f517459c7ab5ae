import type { BaselineScore, BaselineVerdict, DrawRange, GroupQuality, QualityMetric } from "segfair";

export const verdictWords: Record<BaselineVerdict, string> = {
  within: "like real",
  worse: "worse",
  closer: "closer than real",
};

/** Three significant digits, or a dash for no value. */
export function figure(value: number | undefined): string {
  if (value === undefined) return "–";
  const size = Math.abs(value);
  const text =
    size >= 1e6 || size < 1e-4 ? value.toExponential(2) : size >= 100 ? value.toFixed(0) : value.toPrecision(3);
  return value === 0 ? "0" : text.replaceAll("-", "−");
}

export function rangeText({ low, high }: DrawRange): string {
  return `${figure(low)} to ${figure(high)}`;
}

export function baselineOf(group: GroupQuality | undefined, metric: QualityMetric): BaselineScore | undefined {
  return group?.baseline?.scores.find((score) => score.metric === metric);
}
