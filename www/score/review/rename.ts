import type { Choices, Plan, SourceSummary } from "segfair/internal";

/** Pairs go by their method's name, so they have to follow a set to its new one. */
export function followRename({ pairs = [] }: Choices, plan: Plan, source: SourceSummary, to: string): Choices {
  const from = source.method;
  const isShared = plan.sources.some(
    (other) => other !== source && other.role === "prediction" && other.method === from,
  );
  const moved = pairs.filter(({ method }) => method === from).map((pair) => ({ ...pair, method: to }));
  return { pairs: [...pairs.filter(({ method }) => method !== from || isShared), ...moved] };
}
