// Passes samples on to the quality view.
import { asDropped, type Dropped } from "../components/dropped";
import { isNamedAsTable } from "../components/table-files";
import { compareMasks, type MaskSet } from "../quality/state";
import { type Run, writeFiles } from "./sampling";
import { joinedTable, labels, maskFiles } from "./training";

function trainingSet(): MaskSet | undefined {
  const files = maskFiles.value;
  return (
    files && {
      masks: files.filter((file) => !isNamedAsTable(file)),
      table: joinedTable.value,
      labels: labels.value.trim() || undefined,
    }
  );
}

export function sendToQuality(run: Run): Promise<void> {
  const real = run.model.summary.info.source === "phantoms" ? undefined : trainingSet();
  const made: Dropped[] = [];
  return writeFiles(run, ["masks"], {
    take: (files) => void made.push(...files.map(asDropped)),
    finish: () => compareMasks(real, { table: made[0], masks: made.slice(1) }),
  });
}
