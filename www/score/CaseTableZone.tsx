import type { JSX } from "preact";
import { DropZone } from "../components/DropZone";
import { addFiles } from "./state";

export function CaseTableZone(): JSX.Element {
  return (
    <DropZone label="Case table" compact filesOnly onListing={addFiles}>
      <strong>Drop a case table to compare groups.</strong>{" "}
      <span class="muted">CSV or Excel, with a row for each case: its id, and columns such as sex or age.</span>
    </DropZone>
  );
}
