// Leads from a problem to the control that settles it.
import type { JSX } from "preact";
import type { Remedy } from "segfair/internal";
import { isReviewing } from "../state";
import { focusSection, type SectionTitle } from "./Section";

/** The others come up with tables of scores, or when sharing. */
const settledIn: Partial<Record<Remedy["kind"], SectionTitle>> = {
  roles: "Sets",
  labels: "Labels",
  threshold: "Labels",
  side_threshold: "Labels",
  anatomy: "Labels",
  ignore_label: "Labels",
  axes: "Labels",
  key: "Labels",
  missing: "Pairs",
  id_column: "Case table",
  table: "Case table",
  resize: "Size and spacing",
  place: "Size and spacing",
  transpose: "Size and spacing",
  ignore_geometry: "Size and spacing",
  spacing: "Size and spacing",
};

export function RemedyLink({ remedy }: { remedy: Remedy | undefined }): JSX.Element | null {
  const section = remedy && settledIn[remedy.kind];
  if (!section) return null;
  function open(title: SectionTitle): void {
    isReviewing.value = true;
    // The review may have to be drawn first.
    setTimeout(() => focusSection(title));
  }
  return (
    <button class="link" onClick={() => open(section)}>
      Change under {section}
    </button>
  );
}
