// Turns what the user types beside a value into each side's labels.
import type { SideSummary } from "segfair/internal";
import { choices, chooseForSides, plan } from "../state";

type Meanings = SideSummary["labels"];

/** A value that turns up later keeps its number, so naming one never drops a case. */
function specOf(side: SideSummary, labels: Meanings): string {
  const items = labels.flatMap(({ value, structures }) =>
    (structures.length > 0 ? structures : ["background"]).map((name) => `${name}=${value}`),
  );
  return [...items, ...(side.parts.length > 0 ? [] : ["others"])].join(",");
}

export function keepsAStructure(side: SideSummary, changed: string, given: string[]): boolean {
  return given.length > 0 || side.labels.some(({ value, structures }) => value !== changed && structures.length > 0);
}

/** Gives one value these structures. A new name for a structure reaches every side that has it. */
export function giveMeaning(side: SideSummary, changed: string, given: string[]): void {
  const sides = plan.peek()?.sides ?? [];
  const [before, after] = [side.labels.find(({ value }) => value === changed)?.structures ?? [], given];
  const isKnown = sides.some(({ labels, named, parts }) =>
    [...labels.flatMap(({ structures }) => structures), ...named, ...parts].includes(after[0] ?? ""),
  );
  const isRenamed = before.length === 1 && after.length === 1 && !isKnown;
  const own = side.labels.map((label) => (label.value === changed ? { ...label, structures: given } : label));
  const renamed = (other: SideSummary): Meanings =>
    other.labels.map(({ value, structures }) => ({
      value,
      structures: structures.flatMap((name) => (name === before[0] ? after : name)),
    }));
  const follows = (other: SideSummary): boolean =>
    isRenamed &&
    other !== side &&
    other.parts.length + other.named.length === 0 &&
    other.labels.length > 1 &&
    other.threshold === undefined;
  const followers = sides.filter(follows).map((other) => [other, { labels: specOf(other, renamed(other)) }] as const);
  chooseForSides([[side, { labels: specOf(side, own), threshold: undefined }], ...followers]);
}

/** The answer that the masks are not of eyes. */
export function keepNumbers(): void {
  const numbered = (side: SideSummary): Meanings =>
    side.labels.map(({ value, structures }) => ({ value, structures: structures.length > 0 ? [value] : [] }));
  const sides = plan.peek()?.sides.filter(({ is_soft, labels }) => !is_soft && labels.length > 1) ?? [];
  choices.value = { ...choices.peek(), expect_optic: false };
  chooseForSides(sides.map((side) => [side, { labels: specOf(side, numbered(side)) }]));
}
