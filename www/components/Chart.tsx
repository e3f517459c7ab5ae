import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { savePng, saveSvg } from "./chart-export";

interface Props {
  /** What the chart shows, for screen readers, and as the title and the name of a saved chart. */
  label: string;
  /** Gives `plot(…)`. It runs again whenever it is a new function, so wrap a slow one in `useCallback`. */
  draw: (widthPx: number) => Element;
  /** The caption. */
  children?: ComponentChildren;
}

export function Chart({ label, draw, children }: Props): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const widthPx = useSignal(0);

  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => (widthPx.value = Math.floor(entry?.contentRect.width ?? 0)));
    if (holder.current) observer.observe(holder.current);
    return () => observer.disconnect();
  }, [widthPx]);

  useEffect(() => {
    if (widthPx.value === 0) return;
    const chart = draw(widthPx.value);
    // Plot labels its groups without giving them a role, which screen readers reject.
    for (const group of chart.querySelectorAll("g[aria-label]")) group.setAttribute("role", "group");
    holder.current?.replaceChildren(chart);
  }, [draw, widthPx.value]);

  function save(saver: (chart: SVGSVGElement, title: string) => unknown): void {
    const chart = holder.current?.querySelector("svg");
    if (chart) saver(chart, label);
  }

  return (
    <figure class="chart">
      <div ref={holder} role="img" aria-label={label} />
      <figcaption>
        <span>{children}</span>
        <span class="row">
          <button class="link" aria-label={`Save as SVG: ${label}`} onClick={() => save(saveSvg)}>
            SVG
          </button>
          <button class="link" aria-label={`Save as PNG: ${label}`} onClick={() => save(savePng)}>
            PNG
          </button>
        </span>
      </figcaption>
    </figure>
  );
}
