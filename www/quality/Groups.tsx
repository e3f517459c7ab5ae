import * as Plot from "@observablehq/plot";
import { computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import type {
  GroupQuality,
  QualityMetric,
  QualitySummary,
  SampleGroups,
  ScoreFigures,
  SetSide,
} from "segfair/internal";
import { Chart } from "../components/Chart";
import { Checkbox } from "../components/Checkbox";
import { formatCount } from "../components/count";
import { DropZone } from "../components/DropZone";
import { patientOptions } from "../components/patients";
import { plot, roomPx, shortLabel, valueAxis } from "../components/plot";
import { Scroll } from "../components/Scroll";
import { Select } from "../components/Select";
import { BaselineCells } from "./Scores";
import { sideSeries } from "./series";
import * as state from "./state";
import { typeset } from "./typeset";

const chosenMetric = signal<QualityMetric>("mmd");
const wholeScores = computed(() => state.compared.value?.scores ?? []);
const shownScore = computed(
  () => wholeScores.value.find(({ metric }) => metric === chosenMetric.value) ?? wholeScores.value[0],
);

const tableHints: Record<SetSide, string> = {
  real: "drop a CSV or .xlsx with one row for each real sample",
  generated: "optional. Folders named after the groups also work",
};

function TableZone({ side }: { side: SetSide }): JSX.Element {
  const table = state.tables.value[side];
  const label = `Case table of the ${side} set`;
  return (
    <DropZone label={label} compact filesOnly onFiles={([first]) => state.setTable(side, first)}>
      <p>
        <strong>{label}:</strong> {table ? <code>{table.path}</code> : tableHints[side]}{" "}
        {table && (
          <button class="link" onClick={() => state.setTable(side, undefined)}>
            Remove
          </button>
        )}
      </p>
    </DropZone>
  );
}

function GroupControls({ found }: { found: SampleGroups }): JSX.Element {
  const choice = state.groupChoice.value;
  const toggled = (column: string): string[] =>
    found.groupable.filter((other) => found.attributes.includes(other) !== (other === column));
  return (
    <div class="row inline-fields quality-groups">
      {found.groupable.length > 0 && (
        <div class="row" role="group" aria-label="Group by">
          <strong>Group by</strong>
          {found.groupable.map((column) => (
            <Checkbox
              key={column}
              class="chip"
              checked={found.attributes.includes(column)}
              onChange={() => state.setGroupChoice({ ...choice, by: toggled(column) })}
            >
              {column}
            </Checkbox>
          ))}
        </div>
      )}
      <Select
        label="Patients"
        value={choice.patient ?? "auto"}
        options={[["auto", "Found automatically"], ...patientOptions(found.columns)]}
        onChange={(patient) => state.setGroupChoice({ ...choice, patient })}
      />
      {found.groups.length > 0 && shownScore.value && (
        <Select
          label="Score"
          value={shownScore.value.metric}
          options={wholeScores.value.map(({ metric, name }) => [metric, name])}
          onChange={(metric) => (chosenMetric.value = metric)}
        />
      )}
    </div>
  );
}

function groupName({ attribute, label }: GroupQuality): string {
  return `${attribute}: ${label}`;
}

function scoreOf({ scores }: state.Scored, metric: QualityMetric): ScoreFigures | undefined {
  return scores.find((score) => score.metric === metric);
}

function drawGroups(groups: state.Scored[], { metric, name }: ScoreFigures, width: number): Element {
  const ranges = (side: SetSide): { group: string; mean: number; low: number; high: number }[] =>
    groups.flatMap((scored) => {
      const score = scoreOf(scored, metric)?.baseline?.score;
      return score ? [{ group: groupName(scored.group), ...score[side] }] : [];
    });
  const names = ranges("real").map(({ group }) => group);
  return plot({
    width,
    frameHeightPx: 36 * names.length,
    marginLeft: Math.min(width / 2, roomPx(names) + 8),
    series: [{ ...sideSeries.real, label: "Real baseline" }, sideSeries.generated],
    x: { ...valueAxis, label: name, tickSpacing: 70 },
    y: { label: null, domain: names, padding: 0.5, tickSize: 0, tickFormat: (text: string) => shortLabel(text) },
    marks: state.sides.flatMap((side, index) => {
      const { colour, symbol } = sideSeries[side];
      const place = { y: "group", dy: index === 0 ? -6 : 6 };
      return [
        Plot.ruleY(ranges(side), { ...place, x1: "low", x2: "high", stroke: colour, strokeWidth: 2 }),
        Plot.dot(ranges(side), { ...place, x: "mean", r: 4, fill: colour, symbol }),
      ];
    }),
  });
}

function GroupResults({ summary, shown }: { summary: QualitySummary; shown: ScoreFigures }): JSX.Element {
  const results = state.scoredGroups.value;
  const rows = results.slice(1).map((scored) => ({ group: scored.group, score: scoreOf(scored, shown.metric) }));
  const draw = useCallback((width: number) => drawGroups(results.slice(1), shown, width), [results, shown]);
  const percent = (share: number): string => `${(100 * share).toFixed(0)}%`;
  const headings = [
    "Real samples",
    "Generated samples",
    "Generated nearest to it",
    `${shown.name}, whole group`,
    "n in a split",
    "Generated",
    "Real baseline",
  ];
  return (
    <>
      <Scroll label="Scores by group">
        <table class="quality-table">
          <thead>
            <tr>
              <th scope="col">Group</th>
              {headings.map((heading) => (
                <th key={heading} scope="col" class="number">
                  {heading}
                </th>
              ))}
              <th scope="col">Verdict</th>
            </tr>
          </thead>
          <tbody>
            {rows.map(({ group, score }) => (
              <tr key={groupName(group)}>
                <th scope="row">
                  {groupName(group)}
                  {group.notes.map((note) => (
                    <span key={note} class="muted quality-range">
                      {note}.
                    </span>
                  ))}
                </th>
                <td class="number">
                  {formatCount(group.real_count)}{" "}
                  <span class="muted">({percent(group.real_count / summary.real.names.length)})</span>
                </td>
                <td class="number">{formatCount(group.generated_count)}</td>
                <td class="number">{percent(group.nearest_share)}</td>
                <td class="number">{typeset(score?.value)}</td>
                <td class="number">{group.baseline?.size ?? "–"}</td>
                <BaselineCells figures={score?.baseline} />
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
      {rows.some(({ score }) => score?.baseline) && (
        <Chart label={`${shown.name} by group`} draw={draw}>
          Bars are 95% ranges. Groups differ in size, so read each against its own baseline.
        </Chart>
      )}
    </>
  );
}

export function Groups({ summary }: { summary: QualitySummary }): JSX.Element {
  const found = state.sampleGroups.value;
  const shown = shownScore.value;
  return (
    <section>
      <h2>By group</h2>
      <div class="columns">
        <TableZone side="real" />
        {(state.tables.value.real ?? state.tables.value.generated) && <TableZone side="generated" />}
      </div>
      {found && <GroupControls found={found} />}
      {shown && state.scoredGroups.value.length > 1 && <GroupResults summary={summary} shown={shown} />}
      {found?.notes.map((note) => (
        <p key={note} class="note">
          {note}.
        </p>
      ))}
    </section>
  );
}
