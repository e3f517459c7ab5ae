import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { CheckVerdict } from "segfair/internal";
import { Notice } from "../components/Notice";
import "./check.css";
import { CohortChoice } from "./CohortChoice";
import { ReviewText } from "./ReviewText";
import { Source } from "./Source";
import { error, origin, report, tables, warmUp } from "./state";
import { TableSection } from "./TableSection";

const tones: Record<CheckVerdict, "info" | "warning" | "error"> = {
  consistent: "info",
  findings: "warning",
  "nothing-to-check": "warning",
  "not-understood": "warning",
};

export function CheckView(): JSX.Element {
  useEffect(warmUp, []);
  const result = report.value;
  return (
    <div class="check">
      <h1>Do the numbers in a published table reconcile?</h1>
      <p class="lead">
        Paste a table of segmentation scores. Each number is held against the others, allowing for rounding. You need no
        masks, and the manuscript stays on this computer.
      </p>
      <Source />
      {error.value && <Notice tone="error">{error.value}</Notice>}
      {origin.value === "example" && (
        <Notice>
          Tables 1 to 4 in the supplement of FairDiff (Li et al., MICCAI 2024, arXiv:2407.06250). The figures are a
          machine transcription of the PDF, so a finding may be the transcription’s and not the paper’s.
        </Notice>
      )}
      <div role="status">
        {result && (
          <Notice tone={tones[result.verdict]}>
            <strong>{result.summary}</strong>
            {result.es_formula && (
              <>
                {" "}
                The equity-scaled scores follow the formula <code>{result.es_formula}</code>.
              </>
            )}
          </Notice>
        )}
      </div>
      {result && (
        <>
          <CohortChoice report={result} />
          {tables.value.map((table, index) => (
            <TableSection key={index} index={index} table={table} report={result} />
          ))}
          <ReviewText report={result} />
        </>
      )}
    </div>
  );
}
