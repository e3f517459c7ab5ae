import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { AnalysisSummary, CaseQuery, Metric, PartDetail } from "segfair/internal";
import { named, Select } from "../../components/Select";
import {
  adjustedPlot,
  blandAltmanPlot,
  distributionPlot,
  type Drawing,
  forestPlot,
  sizePlot,
  tradeOffPlot,
} from "./plots";
import { PointChart } from "./PointChart";
import { ask, study } from "./state";
import { useAnswer } from "./useAnswer";

export type OpenCases = (query: CaseQuery, onlyId?: string) => void;

/** With more structures than this, one is shown at a time. */
export const maxPanels = 3;

const kinds = {
  adjusted: {
    name: "Raw and adjusted gap",
    caption: "Bars are 95% intervals. A gap that goes with what is held equal shrinks towards zero.",
  },
  forest: { name: "Group means", caption: "Bars are 95% intervals, and dashed lines overall means." },
  distribution: {
    name: "Per-case scores",
    caption: "Boxes span the quartiles, and whiskers the 5th to 95th percentile.",
  },
  "trade-off": { name: "Accuracy against gap", caption: "Bars are 95% intervals for the gap." },
  size: {
    name: "Score against size",
    caption: "Lines join each group’s means. Where they coincide, the groups score alike at equal size.",
  },
  "vertical-cdr-error": { name: "Vertical cup-to-disc ratio", caption: "Bland–Altman plot." },
  "area-cdr-error": { name: "Area cup-to-disc ratio", caption: "Bland–Altman plot." },
};
type Kind = keyof typeof kinds;

const isRatio = (kind: Kind): kind is Kind & Metric => kind.endsWith("-cdr-error");

interface Props {
  summary: AnalysisSummary;
  part: number;
  detail: PartDetail;
  /** Otherwise `part` and `detail` are of earlier options, and nothing can be asked about them. */
  isUpToDate: boolean;
  onOpen: OpenCases;
}

interface Drawn {
  drawing: Drawing;
  query: CaseQuery;
  remark?: string;
}

function sampleRemark({ points, case_count }: { points: unknown[]; case_count: number }): string {
  return points.length < case_count
    ? `Dots are the worst and an even sample: ${points.length} of ${case_count} cases.`
    : "";
}

async function drawn(kind: Kind, query: CaseQuery, { summary, detail }: Props): Promise<Drawn | undefined> {
  const { structure, metric } = query;
  const { unit, synthetic } = summary.overview;
  const labels = detail.groups;
  const mark = synthetic ? " (synthetic)" : "";
  const axis = `${/^-?\d+$/.test(structure) ? "label " : ""}${structure} ${summary.metrics.find(([own]) => own === metric)?.[1]}${mark}`;
  if (isRatio(kind)) {
    const agreement = await ask("agreement", { ...query, metric: kind });
    if (!agreement) return undefined;
    const { bias, limits, without_ratio } = agreement;
    const lacking = without_ratio > 0 ? `${without_ratio} cases with no predicted disc have no ratio.` : "";
    return {
      drawing: blandAltmanPlot(agreement, labels, `${kinds[kind].name.toLowerCase()}${mark}`),
      query: { ...query, structure: agreement.structure, metric: kind },
      remark: `Bias ${bias.toFixed(3)}, limits of agreement ${limits.low.toFixed(3)} to ${limits.high.toFixed(3)}. ${lacking} ${sampleRemark(agreement)}`,
    };
  }
  if (kind === "distribution" || kind === "size") {
    const chart = await ask("scoreChart", query);
    const sizeAxis = `True size${unit ? `, in square or cubic ${unit}` : ""}`;
    const drawing = kind === "size" ? sizePlot(chart, labels, axis, sizeAxis) : distributionPlot(chart, labels, axis);
    return { drawing, query, remark: sampleRemark(chart) };
  }
  const methods = await ask("groupedScores", query);
  if (kind === "adjusted")
    return { drawing: adjustedPlot(methods, axis, `at equal ${detail.adjusted_for.join(", ")}`), query };
  return { drawing: kind === "forest" ? forestPlot(methods, axis) : tradeOffPlot(methods, axis), query };
}

const showsAllMethods = (kind: Kind): boolean => kind === "forest" || kind === "trade-off" || kind === "adjusted";

/** A saved chart's title is not seen before it is saved, so a name that may be a folder's is numbered. */
function withMethod(name: string, methods: string[]): string {
  if (methods.length === 1) return "";
  return ` with ${study.peek()?.given_names.includes(name) ? name : `method ${methods.indexOf(name) + 1}`}`;
}

function Panel({ kind, query, ...props }: Props & { kind: Kind; query: CaseQuery }): JSX.Element {
  const { summary, detail, part } = props;
  const found = useAnswer(async () => {
    const own = await drawn(kind, query, props);
    const { structure } = own?.query ?? query;
    const metric = isRatio(kind) ? "" : ` ${summary.metrics.find(([name]) => name === query.metric)?.[1]}`;
    const method = showsAllMethods(kind) ? "" : withMethod(query.method, summary.overview.methods);
    const label = `${kinds[kind].name}: ${structure}${metric}${method}${part > 0 ? ` by ${summary.parts[part]}` : ""}`;
    return own && { ...own, label };
  }, [kind, JSON.stringify(query), detail]);
  if (!found) return <div />;
  return (
    <div>
      <PointChart
        label={found.label}
        drawing={found.drawing}
        onOpen={({ method = query.method, group, id }) => props.onOpen({ ...found.query, method, group }, id)}
      />
      {found.remark && <p class="note">{found.remark}</p>}
    </div>
  );
}

export function Charts(props: Props): JSX.Element {
  const settled = useRef<JSX.Element>(null);
  if (props.isUpToDate) settled.current = <SettledCharts {...props} />;
  return <div inert={!props.isUpToDate}>{settled.current}</div>;
}

function SettledCharts(props: Props): JSX.Element {
  const { summary, part, detail } = props;
  const { methods, options } = summary.overview;
  const chosen = useSignal<{ kind?: Kind; metric?: Metric; method?: string; structure?: string }>({});
  const pick = <Value,>(value: Value | undefined, from: Value[]): Value =>
    from.find((own) => own === value) ?? (from[0] as Value);

  const has = (kind: Kind): boolean => {
    if (isRatio(kind)) return summary.metrics.some(([metric]) => metric === kind);
    if (kind === "adjusted") return detail.adjusted_for.length > 0;
    if (kind === "trade-off") return methods.length > 1 && detail.groups.length > 1;
    if (kind === "forest") return methods.length > 1 || detail.groups.length > 1;
    return kind !== "size" || detail.has_sizes;
  };
  const offered = (Object.keys(kinds) as Kind[]).filter(has);
  const metrics = summary.metrics.filter(([metric]) => options.metrics?.includes(metric));
  const kind = pick(chosen.value.kind, offered);
  const metric = pick(chosen.value.metric, options.metrics ?? []);
  const method = pick(chosen.value.method, methods);
  const { structures } = detail;
  const structure = pick(chosen.value.structure, structures);
  const panels = isRatio(kind) || structures.length > maxPanels ? [structure] : structures;
  const set = (choice: typeof chosen.value): unknown => (chosen.value = { ...chosen.value, ...choice });

  return (
    <div class="charts">
      <div class="row inline-fields">
        <Select
          label="Chart"
          value={kind}
          options={offered.map((own) => [own, kinds[own].name])}
          onChange={(own) => set({ kind: own })}
        />
        {!isRatio(kind) && metrics.length > 1 && (
          <Select label="Metric" value={metric} options={metrics} onChange={(own) => set({ metric: own })} />
        )}
        {!isRatio(kind) && structures.length > maxPanels && (
          <Select
            label="Structure"
            value={structure}
            options={named(structures)}
            onChange={(own) => set({ structure: own })}
          />
        )}
        {!showsAllMethods(kind) && methods.length > 1 && (
          <Select label="Method" value={method} options={named(methods)} onChange={(own) => set({ method: own })} />
        )}
        <span class="note">{kinds[kind].caption} Click a point to see its cases.</span>
      </div>
      <div class="panels">
        {panels.map((own) => (
          <Panel key={own} {...props} kind={kind} query={{ part, group: undefined, method, structure: own, metric }} />
        ))}
      </div>
    </div>
  );
}
