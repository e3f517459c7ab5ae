/** Colour-blind-safe colours (after Okabe and Ito) that show on both the light and the dark page. */
export const colours = {
  blue: "#2b83c6",
  orange: "#d55e00",
  green: "#009e73",
  pink: "#cc79a7",
  yellow: "#c99700",
  sky: "#56b4e9",
  grey: "#8a8a8a",
  violet: "#9467bd",
};

/** They repeat after the last. */
export function seriesColour(index: number): string {
  const all = Object.values(colours);
  return all[index % all.length] ?? colours.grey;
}
