import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Chart } from "../../components/Chart";
import type { Drawing, Target } from "./plots";

interface Props {
  label: string;
  drawing: Drawing;
  onOpen: (target: Target) => void;
}

const arrowSteps: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** A chart whose points open cases, by a click or from a button that steps through them with the arrow keys. */
export function PointChart({ label, drawing: { draw, targets }, onOpen }: Props): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const steps = useSignal(0);
  const indexAfter = (count: number): number => ((count % targets.length) + targets.length) % targets.length;
  const current = targets[indexAfter(steps.value)];

  function highlight(index?: number): void {
    holder.current?.querySelector(".chosen")?.classList.remove("chosen");
    holder.current?.querySelector(`[data-target="${index}"]`)?.classList.add("chosen");
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = arrowSteps[event.key];
    if (!step) return;
    event.preventDefault();
    highlight(indexAfter((steps.value += step)));
  }

  function onClick({ target }: MouseEvent): void {
    const clicked = targets[Number((target as Element).getAttribute("data-target") ?? NaN)];
    if (clicked) onOpen(clicked);
  }

  return (
    <div class="point-chart" ref={holder} onClick={onClick}>
      <Chart label={label} draw={draw}>
        {targets.length === 0 && "No case has a value to draw."}
        {current && (
          <button
            class="link point-stepper shown-on-focus"
            aria-live="polite"
            onFocus={() => highlight(indexAfter(steps.value))}
            onBlur={() => highlight()}
            onKeyDown={onKeyDown}
            onClick={() => onOpen(current)}
          >
            Open {current.text} (arrow keys choose a point)
          </button>
        )}
      </Chart>
    </div>
  );
}
