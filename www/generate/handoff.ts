// Passes samples on to the quality view.
import { asDropped } from "../components/dropped";
import { isNamedAsTable } from "../components/table-files";
import { compareMasks, type MaskSet } from "../quality/state";
import { type Run, withFiles } from "./sampling";
import { addedTables, labels, maskFiles } from "./training";

function trainingSet(): MaskSet | undefined {
  const files = maskFiles.value;
  return (
    files && {
      masks: files.filter((file) => !isNamedAsTable(file)),
      table: addedTables.value.at(-1) ?? files.find(isNamedAsTable),
      labels: labels.value.trim() || undefined,
    }
  );
}

export function sendToQuality(run: Run): Promise<void> {
  const real = run.model.summary.info.source === "phantoms" ? undefined : trainingSet();
  return withFiles(run, ["masks"], (files, table) =>
    compareMasks(real, { masks: files.map(asDropped), table: asDropped(table) }),
  );
}
