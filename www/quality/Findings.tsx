import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { PairFigures, QualitySummary, SetSide } from "segfair/internal";
import { formatCount } from "../components/count";
import { sideSeries } from "./series";
import { type Compared, previewOf } from "./state";
import { TrainingSetNote } from "./TrainingSetNote";
import { typeset } from "./typeset";
import type { Preview } from "../worker/tasks/quality";

const pairsAtFirst = 4;
const morePairs = 12;

/** The square around some clouds' rows and columns, as an SVG view box. */
function frame(clouds: Float32Array[]): [left: number, top: number, side: number] {
  const [[top, bottom], [left, right]] = [0, 1].map((axis) => {
    const places = clouds.flatMap((points) => [...points.filter((_, at) => at % 3 === axis)]);
    return [places.reduce((a, b) => Math.min(a, b)), places.reduce((a, b) => Math.max(a, b))];
  }) as [[number, number], [number, number]];
  const side = 1.1 * Math.max(right - left, bottom - top) || 1;
  return [(left + right - side) / 2, (top + bottom - side) / 2, side];
}

/** `all` are drawn at one scale. */
function CloudPicture({
  points,
  all,
  side,
}: {
  points: Float32Array;
  all: Float32Array[];
  side: SetSide;
}): JSX.Element {
  const [left, top, length] = frame(all);
  let dots = "";
  for (let at = 0; at < points.length; at += 3) dots += `M${points[at + 1]} ${points[at]}h0`;
  return (
    <svg viewBox={`${left} ${top} ${length} ${length}`} aria-hidden="true">
      <path d={dots} stroke={sideSeries[side].colour} stroke-width={length / 60} stroke-linecap="round" />
    </svg>
  );
}

function PngPicture({ png }: { png: Uint8Array }): JSX.Element | null {
  const url = useSignal<string>();
  useEffect(() => {
    const made = (url.value = URL.createObjectURL(new Blob([png as BlobPart], { type: "image/png" })));
    return () => URL.revokeObjectURL(made);
  }, [png, url]);
  return url.value ? <img src={url.value} alt="" /> : null;
}

interface GalleryProps {
  summary: QualitySummary;
  /** Of each pair's sample and of its nearest. */
  sides: [SetSide, SetSide];
}

function Pair({ summary, sides: [own, other], pair, distance }: GalleryProps & PairFigures): JSX.Element {
  const previews = useSignal<Preview[]>([]);
  const samples = [[own, pair.sample] as const, [other, pair.nearest] as const].map(([side, index]) => ({
    side,
    index,
    name: summary[side].names[index] ?? "",
  }));
  useEffect(() => {
    void Promise.all(samples.map(({ side, index, name }) => previewOf(side, index, name))).then(
      (found) => (previews.value = found),
    );
    // The gallery makes a new Pair for each new pair.
  }, []);
  const clouds = previews.value.flatMap((preview) => (preview && "points" in preview ? [preview.points] : []));
  return (
    <li class="quality-pair">
      {samples.map(({ side, name }, at) => {
        const preview = previews.value[at];
        return (
          <figure key={at}>
            {preview && "png" in preview && <PngPicture png={preview.png} />}
            {preview && "points" in preview && <CloudPicture points={preview.points} all={clouds} side={side} />}
            <figcaption title={name}>
              <span class="muted">{side}</span> {name.split("/").at(-1)}
            </figcaption>
          </figure>
        );
      })}
      <span class="muted">{pair.distance === 0 ? "Identical" : `Distance ${typeset(distance)}`}</span>
    </li>
  );
}

function Gallery({
  title,
  pairs,
  ...shared
}: GalleryProps & { title: string; pairs: PairFigures[] }): JSX.Element | null {
  const shown = useSignal(pairsAtFirst);
  if (pairs.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>
        {title} <span class="muted">({formatCount(pairs.length)})</span>
      </h3>
      <ul class="quality-gallery">
        {pairs.slice(0, shown.value).map((figures) => (
          <Pair key={figures.pair.sample} {...figures} {...shared} />
        ))}
      </ul>
      {pairs.length > shown.value && (
        <button class="link" onClick={() => (shown.value += morePairs)}>
          Show more
        </button>
      )}
    </section>
  );
}

export function Findings({ compared: { summary, findings } }: { compared: Compared }): JSX.Element {
  const { copy_count, generated_duplicates, real_duplicates } = summary.findings;
  return (
    <section>
      <h2>Copies and gaps</h2>
      <TrainingSetNote />
      <p>
        Copies of real samples:{" "}
        <strong class={copy_count > 0 ? "quality-verdict worse" : ""}>{formatCount(copy_count)}</strong>. Duplicates:{" "}
        {formatCount(generated_duplicates.length)} generated, {formatCount(real_duplicates.length)} real.{" "}
        <span class="muted">
          Neighbouring real samples are typically {typeset(findings.real_spacing)} apart, and pairs within{" "}
          {typeset(findings.copy_distance)} are flagged. A flipped or cropped copy can be missed.
        </span>
      </p>
      {findings.lists.map(({ heading, pairs, sides }) => (
        <Gallery key={heading} title={heading} pairs={pairs} summary={summary} sides={sides} />
      ))}
    </section>
  );
}
