import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { ExportFormat } from "segfair";
import { Checkbox } from "../components/Checkbox";
import { download } from "../components/download";
import { ask, exported, markScoresSaved, reportProblem } from "./state";

const tableFormats: [ExportFormat, string, string][] = [
  ["csv", "CSV", "csv"],
  ["json", "JSON", "json"],
  ["latex", "LaTeX", "tex"],
  ["markdown", "Markdown", "md"],
];

export function Exports(): JSX.Element {
  const shareable = useSignal(false);
  const preparing = useSignal(0);

  async function save(name: string, content: Promise<string>): Promise<void> {
    preparing.value++;
    try {
      download(name, await content, "text/plain;charset=utf-8");
    } finally {
      preparing.value--;
    }
  }

  return (
    <div class="row exports" role="group" aria-label="Download">
      <span class="muted">Download</span>
      <button onClick={() => void save("segfair-per-case.csv", ask("perCaseCsv")).then(markScoresSaved, reportProblem)}>
        Per-case scores
      </button>
      <button
        title="One HTML file with no ids, file names or groups of fewer than 5 patients"
        onClick={() => void save("segfair-report.html", exported("html", true)).catch(reportProblem)}
      >
        Shareable report
      </button>
      <span class="muted">or the tables as</span>
      {tableFormats.map(([format, label, extension]) => (
        <button
          key={format}
          class="link"
          onClick={() =>
            void save(`segfair-tables.${extension}`, exported(format, shareable.value)).catch(reportProblem)
          }
        >
          {label}
        </button>
      ))}
      <Checkbox
        class="muted"
        title="Also leaves out case ids and file names"
        checked={shareable.value}
        onChange={(isOn) => (shareable.value = isOn)}
      >
        withhold small groups
      </Checkbox>
      <span class="muted" role="status">
        {preparing.value > 0 && "Preparing the file…"}
      </span>
    </div>
  );
}
