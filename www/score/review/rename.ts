import type { Choices, Plan, SourceSummary } from "segfair/internal";

/** Choices go by their method's name, so they have to follow a set to its new one. */
export function followRename(choices: Choices, plan: Plan, source: SourceSummary, to: string): Choices {
  // A set that joins another method is read as that one is.
  if (plan.sides.some(({ name }) => name === to)) return {};
  const from = source.method;
  const isShared = plan.sources.some(
    (other) => other !== source && other.role === "prediction" && other.method === from,
  );
  function follow<Key extends string, Item extends Record<Key, string>>(key: Key, items: Item[] = []): Item[] {
    const kept = items.filter((item) => item[key] !== to && (item[key] !== from || isShared));
    return [...kept, ...items.filter((item) => item[key] === from).map((item) => ({ ...item, [key]: to }))];
  }
  return { sides: follow("side", choices.sides), pairs: follow("method", choices.pairs) };
}
