/** Colour-blind-safe series colours (after Okabe and Ito) that show on both the light and the dark page. */
export const seriesColours = ["#2b83c6", "#d55e00", "#009e73", "#cc79a7", "#c99700", "#56b4e9", "#8a8a8a", "#9467bd"];
