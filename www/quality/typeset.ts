/** One of the core's figures with a true minus sign, or a dash for none. */
export function typeset(figure: string | undefined): string {
  return figure?.replaceAll("-", "−") ?? "–";
}
