/** "2,000". */
export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

/** "1 case", "2,000 cases". */
export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}
