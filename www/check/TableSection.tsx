import type { JSX } from "preact";
import type { CheckReport, PrintedTable, Remark } from "segfair/internal";
import { toggled } from "../components/Checkbox";
import { countOf } from "../components/count";
import { MarkedTable } from "./MarkedTable";
import { Remarks } from "./Remarks";
import { ScoreChart } from "./ScoreChart";
import { SizesForm } from "./SizesForm";
import { correcting } from "./state";
import { TableEditor } from "./TableEditor";

interface Props {
  index: number;
  table: PrintedTable;
  report: CheckReport;
}

export function TableSection({ index, table, report }: Props): JSX.Element | null {
  const isCorrecting = correcting.value.includes(index);
  const checked = report.tables[index];
  if (!checked) return null;
  const { title, verdict, scores } = checked;
  const own = (remarks: Remark[]): Remark[] => remarks.filter((remark) => remark.table === index);
  const [findings, unchecked] = [own(report.findings), own(report.unchecked)];
  // Findings are numbered through all the tables.
  const firstNumber = report.findings.findIndex((finding) => finding.table === index) + 1;
  const verdictText = {
    consistent: "No findings",
    findings: countOf(findings.length, "finding"),
    "nothing-to-check": "Nothing to check",
    "not-understood": "Not understood",
  }[verdict];

  return (
    <section aria-label={title}>
      <div class="check-heading">
        <h2>
          {title} <span class={`badge ${verdict}`}>{verdictText}</span>
        </h2>
        <button
          aria-pressed={isCorrecting}
          onClick={() => (correcting.value = toggled(correcting.value, index, !isCorrecting))}
        >
          Correct cells and roles
        </button>
      </div>
      {isCorrecting ? (
        <TableEditor index={index} title={title} table={table} />
      ) : (
        <MarkedTable {...{ index, title, table, scores, findings, firstNumber, unchecked }} />
      )}
      <div class="columns">
        <div>
          {verdict === "not-understood" && <Remarks heading="Not checked" remarks={unchecked} title={title} />}
          <Remarks heading="Findings" remarks={findings} title={title} firstNumber={firstNumber} />
          <Remarks heading="Notes" remarks={own(report.notes)} title={title} />
          <Remarks heading="Passed" remarks={own(report.passed)} title={title} />
        </div>
        <div>
          <ScoreChart title={title} scores={scores} />
          <SizesForm index={index} scores={scores} />
          {verdict !== "not-understood" && <Remarks heading="Not checked" remarks={unchecked} title={title} />}
        </div>
      </div>
    </section>
  );
}
