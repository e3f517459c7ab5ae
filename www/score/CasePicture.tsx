// One case's outlines over its photograph, with zoom and slices.
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { CaseOverview, SliceOutlines } from "segfair/internal";
import { Checkbox, toggled } from "../components/Checkbox";
import { messageOf, Notice } from "../components/Notice";
import { caseOverview, cohortWorker } from "./cohort-worker";

const zoomStep = 1.3;
/** Bright, and none of them red, since they lie over black or a photograph of the retina. */
const outlineColours = ["#35d4ff", "#ffe14d", "#7dff9b", "#c9a2ff", "#ff9ddb"];
const colourOf = (method: number): string | undefined => outlineColours[method % outlineColours.length];
const marginAroundStructure = 1.35;

interface Props {
  id: string;
  structure: string;
  method: string;
  methods: string[];
}

/** The square in view: its centre and side, in columns. */
interface Viewport {
  x: number;
  y: number;
  side: number;
}

function viewportOn(
  [left, top, right, bottom]: [number, number, number, number],
  aspect: number,
  margin: number,
): Viewport {
  return {
    x: (left + right) / 2,
    y: (aspect * (top + bottom)) / 2,
    side: margin * Math.max(right - left, aspect * (bottom - top)),
  };
}

function wholeImage({ size: [width, height], aspect }: CaseOverview): Viewport {
  return viewportOn([0, 0, width, height], aspect, 1);
}

function aroundStructure(overview: CaseOverview): Viewport {
  return overview.bounds ? viewportOn(overview.bounds, overview.aspect, marginAroundStructure) : wholeImage(overview);
}

export function CasePicture({ id, structure, method, methods }: Props): JSX.Element {
  const loaded = useSignal<{ id: string; overview: CaseOverview; photoUrl?: string }>();
  const outlines = useSignal<SliceOutlines>();
  const problem = useSignal<string>();
  const slice = useSignal(0);
  const view = useSignal<Viewport>({ x: 0, y: 0, side: 1 });
  const shownMethods = useSignal([method]);

  useEffect(() => {
    let photoUrl: string | undefined;
    let isWanted = true;
    async function load(): Promise<void> {
      const overview = await caseOverview(id, structure, Math.max(0, methods.indexOf(method)));
      const photo = isWanted && (await cohortWorker.call("casePhoto", id));
      if (!isWanted) return;
      photoUrl = photo ? URL.createObjectURL(new Blob([photo as BlobPart], { type: "image/png" })) : undefined;
      problem.value = outlines.value = undefined;
      slice.value = overview.worst_slice;
      view.value = aroundStructure(overview);
      loaded.value = { id, overview, photoUrl };
    }
    load().catch((thrown) => isWanted && (problem.value = messageOf(thrown)));
    return () => {
      isWanted = false;
      if (photoUrl) URL.revokeObjectURL(photoUrl);
    };
  }, [id, structure, method]);

  useEffect(() => {
    let isWanted = true;
    if (!loaded.value) return;
    cohortWorker.call("caseOutlines", loaded.value.id, structure, slice.value).then(
      (found) => isWanted && (outlines.value = found),
      (thrown) => isWanted && (problem.value = messageOf(thrown)),
    );
    return () => void (isWanted = false);
  }, [loaded.value, slice.value]);

  function zoom(factor: number): void {
    view.value = { ...view.value, side: Math.min(1e5, Math.max(4, view.value.side / factor)) };
  }

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const depth = loaded.value?.overview.size[2] ?? 1;
      const factor = { "+": zoomStep, "=": zoomStep, "-": 1 / zoomStep }[event.key];
      const slices = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (event.ctrlKey || event.metaKey || !(factor ?? slices)) return;
      event.preventDefault();
      zoom(factor ?? 1);
      slice.value = Math.min(depth - 1, Math.max(0, slice.value + (slices ?? 0)));
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  function pan({
    buttons,
    movementX,
    movementY,
    currentTarget,
  }: PointerEvent & { currentTarget: SVGSVGElement }): void {
    if (buttons !== 1) return;
    const { x, y, side } = view.value;
    const columnsPerPx = side / Math.min(currentTarget.clientWidth, currentTarget.clientHeight);
    view.value = { x: x - movementX * columnsPerPx, y: y - movementY * columnsPerPx, side };
  }

  if (problem.value) return <Notice tone="error">{problem.value}</Notice>;
  if (!loaded.value) return <p class="muted">Reading the masks…</p>;
  const { overview, photoUrl } = loaded.value;
  const [width, height, depth] = overview.size;
  const { x, y, side } = view.value;
  return (
    <div class="case-picture">
      <svg
        role="img"
        aria-label={`${structure} of ${loaded.value.id}: truth and predictions`}
        viewBox={`${x - side / 2} ${y - side / 2} ${side} ${side}`}
        onPointerMove={pan}
        onWheel={(event) => {
          event.preventDefault();
          zoom(event.deltaY < 0 ? zoomStep : 1 / zoomStep);
        }}
      >
        <g transform={`scale(1 ${overview.aspect})`}>
          <rect width={width} height={height} />
          {photoUrl && <image href={photoUrl} width={width} height={height} preserveAspectRatio="none" />}
          {!photoUrl && <path class="truth-area" d={outlines.value?.truth_area} />}
          <path class="outline truth" d={outlines.value?.truth} />
          {methods.map(
            (name, index) =>
              shownMethods.value.includes(name) && (
                <path key={name} class="outline" stroke={colourOf(index)} d={outlines.value?.preds[index]} />
              ),
          )}
        </g>
      </svg>
      <div class="row">
        <span>
          <span class="swatch truth" /> Truth
        </span>
        {methods.map((name, index) => (
          <Checkbox
            key={name}
            title={overview.failures[index]}
            checked={shownMethods.value.includes(name)}
            onChange={(isOn) => (shownMethods.value = toggled(shownMethods.value, name, isOn))}
          >
            <span class="swatch" style={{ background: colourOf(index) }} /> {name}
            {overview.failures[index] && " (no usable file)"}
          </Checkbox>
        ))}
      </div>
      <div class="row">
        <button aria-label="Zoom in" onClick={() => zoom(zoomStep)}>
          +
        </button>
        <button aria-label="Zoom out" onClick={() => zoom(1 / zoomStep)}>
          −
        </button>
        <button onClick={() => (view.value = aroundStructure(overview))}>Fit structure</button>
        <button onClick={() => (view.value = wholeImage(overview))}>Whole image</button>
        {depth > 1 && (
          <label class="row">
            <input
              type="range"
              aria-label="Slice"
              min={0}
              max={depth - 1}
              value={slice.value}
              onInput={({ currentTarget }) => (slice.value = Number(currentTarget.value))}
            />
            Slice {slice.value + 1} of {depth}
          </label>
        )}
        <span class="muted wide-only">← → cases{depth > 1 && ", ↑ ↓ slices"}, + − zoom, drag to move</span>
      </div>
    </div>
  );
}
