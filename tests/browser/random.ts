/** Seeded uniform numbers in [0, 1), for the inputs of tests and benchmarks. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
