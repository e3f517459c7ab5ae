// The first screen: the findings, the overall scores and the map of gaps.
import type { JSX } from "preact";
import type { Finding, FindingKind } from "segfair/internal";
import type { OpenCases } from "./Charts";
import { showDetail } from "./Detail";
import { Disclosure } from "./Disclosure";
import { GapMap } from "./GapMap";
import { ScoreTable } from "./ScoreTable";
import { analysisOptions, choose, type Shown } from "./state";
import "./overview.css";

type Props = Shown & { onOpen: OpenCases };

const structureSize = "structure size";
/** The others wait behind a click, so that the overview stays on one screen. */
const findingsInView = 5;

const kindNames: Record<FindingKind, string> = {
  failed: "Failed",
  undecided: "Undecided",
  passed: "Passed",
  gap: "Gap",
  "weak-spot": "Weak spot",
  unclear: "Unclear",
  "nothing-found": "Nothing found",
};

function FindingItem({ finding, summary, columns, onOpen }: Props & { finding: Finding }): JSX.Element {
  const { kind, sentence, remarks, cases } = finding;
  const attribute = cases && !cases.within ? summary.parts[cases.part] : undefined;
  const adjusted = summary.overview.options.adjust ?? [];
  const offersSize =
    kind === "gap" &&
    !attribute?.includes(structureSize) &&
    !adjusted.includes(structureSize) &&
    columns.some(({ name }) => name === structureSize);
  return (
    <li class={kind} aria-label={kindNames[kind]}>
      <p>{sentence}</p>
      {(cases ?? remarks.length > 0) && (
        <p class="finding-remarks">
          {remarks.join(" ")}{" "}
          {cases && attribute && (
            <button class="link" onClick={() => showDetail(summary, attribute, cases.structure)}>
              Detail
            </button>
          )}
          {cases && (
            <button class="link" onClick={() => onOpen(cases)}>
              See the cases
            </button>
          )}
          {offersSize && (
            <button
              class="link"
              onClick={() => choose({ adjust: [...(analysisOptions.peek().adjust ?? []), structureSize] })}
            >
              Is it just size?
            </button>
          )}
        </p>
      )}
    </li>
  );
}

function progressOf({ pending, parts }: Shown["summary"]): string {
  const names = pending.map(({ task }) => {
    if (task.kind === "intervals") return task.part === 0 ? "all cases" : parts[task.part];
    return { adjustment: "adjusted gaps", "over-structures": "all cases", "weak-spots": "weak spots" }[task.kind];
  });
  return names.length > 0 ? `Resampling patients. Still to come: ${[...new Set(names)].join(", ")}.` : "";
}

export function Overview(props: Props): JSX.Element {
  const { summary, onOpen } = props;
  const { findings, overall, weak_spots, parts, pending, not_compared, overview } = summary;
  const list = (own: Finding[]): JSX.Element => (
    <ol class="findings">
      {own.map((finding, index) => (
        <FindingItem key={index} {...props} finding={finding} />
      ))}
    </ol>
  );
  const others = findings.length > findingsInView + 1 ? findings.slice(findingsInView) : [];
  return (
    <section class="overview" aria-label="Overview" aria-busy={pending.length > 0}>
      <div>
        <h2>Findings</h2>
        {findings.length > 0 && list(findings.slice(0, findings.length - others.length))}
        {others.length > 0 && <Disclosure summary={`${others.length} more findings`}>{list(others)}</Disclosure>}
        <p class="muted" role="status">
          {progressOf(summary)}
        </p>
        {parts.length === 1 && <p class="muted">No groups are compared.</p>}
        {overview.options.resamples === 0 && <p class="muted">Nothing is tested, since resampling is off.</p>}
        {not_compared && <p class="note">{not_compared}</p>}
        {weak_spots.blocks.length > 0 && (
          <Disclosure summary="Table of weak spots">
            <ScoreTable table={weak_spots} onOpen={onOpen} />
          </Disclosure>
        )}
      </div>
      <div>
        {overall.blocks.length > 0 && (
          <>
            <h2>{overall.title}</h2>
            <ScoreTable table={overall} onOpen={onOpen} />
          </>
        )}
        {parts.length > 1 && <GapMap summary={summary} />}
      </div>
    </section>
  );
}
