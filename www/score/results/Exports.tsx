import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { ExportFormat, KeptName } from "segfair/internal";
import { Checkbox } from "../../components/Checkbox";
import { download } from "../../components/download";
import { SharingDialog } from "./SharingDialog";
import { analysisOptions, exported, markScoresSaved, perCaseCsv, reportProblem, settledOptions } from "./state";

const formats: [ExportFormat, label: string, fileName: string, description: string][] = [
  ["paper-table", "Paper table", "segfair-paper-table.tex", "One LaTeX table of group means, n, gaps, intervals and p"],
  ["forest", "Forest plot", "segfair-forest-plot-of-group-means.svg", "One SVG figure of all structures and groups"],
  ["csv", "CSV", "segfair-tables.csv", "One statistic a row"],
  ["json", "JSON", "segfair-tables.json", "The whole analysis"],
  ["latex", "LaTeX", "segfair-tables.tex", "Every table"],
  ["markdown", "Markdown", "segfair-tables.md", "Every table"],
];

const noNames: KeptName[] = [];

export function Exports(): JSX.Element {
  const shareable = useSignal(false);
  const preparing = useSignal(0);
  const sharing = useSignal<{ name: string; format: ExportFormat }>();
  const chosenNames = useSignal<KeptName[]>();
  const keptNames = chosenNames.value ?? analysisOptions.value.kept_names ?? noNames;

  async function save(name: string, content: Promise<string>): Promise<void> {
    preparing.value++;
    try {
      download(name, await content, "text/plain;charset=utf-8");
    } finally {
      preparing.value--;
    }
  }

  function saveWhole(name: string, format: ExportFormat): void {
    save(name, exported(format)).catch(reportProblem);
  }

  function share(name: string, format: ExportFormat): void {
    settledOptions().then(() => (sharing.value = { name, format }), reportProblem);
  }

  const file = sharing.value;
  return (
    <div class="row exports" role="group" aria-label="Download">
      <span class="muted">Download</span>
      <button onClick={() => void save("segfair-per-case.csv", perCaseCsv()).then(markScoresSaved, reportProblem)}>
        Per-case scores
      </button>
      <button
        title="One HTML file with no ids, file names or groups of fewer than 5 patients"
        onClick={() => share("segfair-report.html", "html")}
      >
        Shareable report
      </button>
      {formats.map(([format, label, fileName, description]) => (
        <button
          key={format}
          class="link"
          title={description}
          onClick={() => (shareable.value ? share : saveWhole)(fileName, format)}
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
      {file && (
        <SharingDialog
          keptNames={keptNames}
          onKeep={(names) => (chosenNames.value = names)}
          onSave={() =>
            void save(file.name, exported(file.format, chosenNames.value ?? keptNames)).catch(reportProblem)
          }
          onClose={() => (sharing.value = undefined)}
        />
      )}
    </div>
  );
}
