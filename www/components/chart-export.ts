import { download } from "./download";

const pngScale = 3;
const titleLinePx = 18;
const titleCharacterPx = 7.6;
const maxNameLength = 80;

/** Letters and digits only, which every file system takes. */
function fileName(title: string, extension: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return `${[...["segfair", ...words].join("-")].slice(0, maxNameLength).join("")}.${extension}`;
}

/** Makes room above the chart, and writes the title there. */
function addTitle(chart: SVGSVGElement, title: string): void {
  const { width, height } = chart.viewBox.baseVal;
  const length = Math.max(10, Math.floor(width / titleCharacterPx) - 2);
  const lines = title.match(new RegExp(`\\S.{0,${length}}(?=\\s|$)|\\S{1,${length}}`, "gu")) ?? [];
  const addedPx = lines.length * titleLinePx + 6;
  chart.setAttribute("viewBox", `0 ${-addedPx} ${width} ${height + addedPx}`);
  chart.setAttribute("height", String(height + addedPx));
  for (const [place, line] of lines.entries()) {
    const text = document.createElementNS("http://www.w3.org/2000/svg", "text");
    const y = (place + 1) * titleLinePx - addedPx;
    for (const [name, value] of Object.entries({
      x: 6,
      y,
      "text-anchor": "start",
      "font-size": 13,
      "font-weight": 600,
    })) {
      text.setAttribute(name, String(value));
    }
    text.textContent = line;
    chart.append(text);
  }
}

/** A copy that stands alone: dark on white whatever the page's theme, and without the tooltips, which name cases. */
function standalone(chart: SVGSVGElement, title: string): Blob {
  const copy = chart.cloneNode(true) as SVGSVGElement;
  for (const tooltip of copy.querySelectorAll("title")) tooltip.remove();
  addTitle(copy, title);
  copy.style.cssText += "color:#1c2127;background:#fff;--plot-background:#fff;--paper:#fff;--ink:#1c2127";
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

export function saveSvg(chart: SVGSVGElement, title: string): void {
  download(fileName(title, "svg"), standalone(chart, title), "image/svg+xml");
}

export async function savePng(chart: SVGSVGElement, title: string): Promise<void> {
  const image = new Image();
  image.src = URL.createObjectURL(standalone(chart, title));
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * pngScale, image.height * pngScale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  download(fileName(title, "png"), await canvas.convertToBlob(), "image/png");
}
