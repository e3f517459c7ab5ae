import type { PatientSource } from "segfair/internal";
import type { Option } from "./Select";

/** The ways to tell which cases come from one patient. */
export function patientOptions(columns: string[]): Option<PatientSource>[] {
  return [
    ["none", "Each case is a different patient"],
    ["ids", "Case id without eye, visit or slice"],
    ["prefix", "Case id without its last number"],
    ...columns.map((column): Option<PatientSource> => [{ column }, `Column “${column}”`]),
  ];
}
