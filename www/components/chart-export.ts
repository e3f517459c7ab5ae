import { download } from "./download";

const pngScale = 3;

/** A copy that stands alone: dark on white whatever the page's theme, and without the tooltips, which name cases. */
function standalone(chart: SVGSVGElement): Blob {
  const copy = chart.cloneNode(true) as SVGSVGElement;
  for (const tooltip of copy.querySelectorAll("title")) tooltip.remove();
  copy.style.cssText += "color:#1c2127;background:#fff;--plot-background:#fff;--paper:#fff;--ink:#1c2127";
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

export function saveSvg(chart: SVGSVGElement, name: string): void {
  download(`${name}.svg`, standalone(chart), "image/svg+xml");
}

export async function savePng(chart: SVGSVGElement, name: string): Promise<void> {
  const image = new Image();
  image.src = URL.createObjectURL(standalone(chart));
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * pngScale, image.height * pngScale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  download(`${name}.png`, await canvas.convertToBlob(), "image/png");
}
