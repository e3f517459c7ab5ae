import type { ColumnKind, ColumnRole } from "segfair/internal";

export const kindLabels: Record<ColumnKind, string> = {
  score: "Scores",
  size: "Case counts",
  block: "Block",
  method: "Method",
  attribute: "Attribute",
  group: "Group",
  metric: "Metric",
  ignored: "Left out",
};

export const holdsNumbers = ({ kind }: ColumnRole): boolean => kind === "score" || kind === "size";

export function describeRole(role: ColumnRole): string {
  const names = holdsNumbers(role) ? [role.block, role.method, role.group, role.metric].filter(Boolean) : [];
  return (role.kind === "score" && names.length > 0 ? names : [...names, kindLabels[role.kind]]).join(" ");
}
