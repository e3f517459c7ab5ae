import type { PatientSource } from "segfair";
import type { Option } from "./Select";

/** The ways to tell which cases come from one patient. */
export function patientOptions(columns: string[]): Option<PatientSource>[] {
  return [
    ["none", "Every case is another patient"],
    ["ids", "Case id without eye, visit or slice"],
    ...columns.map((column): Option<PatientSource> => [{ column }, `Column “${column}”`]),
  ];
}
