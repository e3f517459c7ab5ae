// One attribute at a time: its verdict, the paper's table, charts, and the other tables.
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { AnalysisSummary } from "segfair/internal";
import { countOf } from "../../components/count";
import { Charts, maxPanels, type OpenCases } from "./Charts";
import { Disclosure } from "./Disclosure";
import { ScoreTable, TitledTables } from "./ScoreTable";
import { ask, focus, isOfPart, type Shown } from "./state";
import { useAnswer, useDatedAnswer } from "./useAnswer";

/** Tables of a hundred structures take the browser more memory than their scores do. */
const structuresAtFirst = 20;

/** A few structures are all shown, and of many only this one. */
export function showDetail({ overview }: AnalysisSummary, attribute: string | undefined, structure: string): void {
  focus.value = { attribute, filter: overview.structures.length > maxPanels ? structure : "" };
  document.querySelector<HTMLElement>(".detail-choice")?.focus({ preventScroll: true });
  document.querySelector(".detail")?.scrollIntoView();
}

function OtherTables({
  part,
  filter,
  inputs,
  onOpen,
}: {
  part: number;
  filter: string;
  inputs: unknown[];
  onOpen: OpenCases;
}): JSX.Element {
  return <TitledTables tables={useAnswer(() => ask("detailTables", part, filter), inputs) ?? []} onOpen={onOpen} />;
}

function Choice({ summary: { parts, overview }, part }: { summary: AnalysisSummary; part: number }): JSX.Element {
  // All cases, part 0, is offered last.
  const order = [...parts.keys()].map((place) => (place + 1) % parts.length);
  return (
    <div class="row detail-choice" role="group" aria-label="Detail" tabIndex={-1}>
      {order.map((own) => (
        <button
          key={own}
          aria-pressed={own === part}
          onClick={() => (focus.value = { ...focus.value, attribute: parts[own] })}
        >
          {parts[own]}
        </button>
      ))}
      {overview.structures.length > maxPanels && (
        <input
          type="search"
          aria-label="Find a structure"
          placeholder={`Find one of ${countOf(overview.structures.length, "structure")}`}
          value={focus.value.filter}
          onInput={({ currentTarget }) => (focus.value = { ...focus.value, filter: currentTarget.value })}
        />
      )}
    </div>
  );
}

export function Detail({ chosen, summary, onOpen }: Shown & { onOpen: OpenCases }): JSX.Element {
  const { parts, pending, overview } = summary;
  const filter = overview.structures.length > maxPanels ? focus.value.filter : "";
  const asked = parts.indexOf(focus.value.attribute ?? "");
  const part = asked < 0 ? Math.min(1, parts.length - 1) : asked;
  const awaited = pending.filter((task) => isOfPart(task, part));
  const isEstimate = awaited.some(({ task }) => task.kind === "intervals") && overview.options.resamples !== 0;
  const inputs = [chosen, part, filter, awaited.length];
  const { answer, isUpToDate } = useDatedAnswer(
    async () => ({ ...(await ask("detail", part, filter)), part, isEstimate }),
    inputs,
  );
  const showsAll = useSignal(false);
  // Keeping the same elements spares Preact from comparing thousands of cells.
  const tables = useMemo(() => {
    const count = showsAll.value ? Infinity : structuresAtFirst;
    const all = answer?.section.tables ?? [];
    const [main, ...adjusted] = all.map((table) => ({ ...table, blocks: table.blocks.slice(0, count) }));
    const total = all[0]?.blocks.length ?? 0;
    return (
      <>
        {main && <ScoreTable table={main} awaitsIntervals={answer?.isEstimate} onOpen={onOpen} />}
        {total > count && (
          <p class="note">
            These are the first {count}.{" "}
            <button class="link" onClick={() => (showsAll.value = true)}>
              Show all {total} structures
            </button>
          </p>
        )}
        <TitledTables tables={adjusted} />
      </>
    );
  }, [answer, onOpen, showsAll.value]);
  if (!answer) return <div class="detail" aria-busy />;
  const { section, structures, has_gap } = answer;
  const [verdict, ...remarks] = answer.part > 0 ? section.sentences : [undefined, ...section.sentences];
  return (
    <div class="detail">
      <Choice summary={summary} part={part} />
      <section class="attribute" aria-label={section.title} aria-busy={!isUpToDate || awaited.length > 0}>
        <h2 class="visually-hidden">{section.title}</h2>
        {answer.part > 0 && (verdict ?? answer.isEstimate) && (
          <p class={`verdict ${has_gap ? "gap" : ""}`}>
            {answer.isEstimate ? <span class="muted">Resampling patients…</span> : verdict}
          </p>
        )}
        {remarks.map((remark) => (
          <p key={remark} class="remark">
            {remark}
          </p>
        ))}
        {structures.length === 0 && <p class="muted">No structure’s name holds “{filter}”.</p>}
        {tables}
        {overview.cases > 1 && structures.length > 0 && (
          <Charts summary={summary} part={answer.part} detail={answer} isUpToDate={isUpToDate} onOpen={onOpen} />
        )}
        <Disclosure
          summary={part > 0 ? "Counts, tests, differences and sizes" : "Counts, changes between methods and sizes"}
        >
          <OtherTables {...{ part, filter, inputs, onOpen }} />
        </Disclosure>
      </section>
    </div>
  );
}
