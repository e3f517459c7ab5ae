import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { QualitySummary, SamplePair } from "segfair";
import { formatCount } from "../components/count";
import { figure } from "./figures";
import { sideSeries } from "./series";
import { likenessOf } from "./state";
import type { Likeness, Side } from "./tasks";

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
function CloudPicture({ points, all, side }: { points: Float32Array; all: Float32Array[]; side: Side }): JSX.Element {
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
  sides: [Side, Side];
}

function Pair({ summary, sides: [own, other], pair }: GalleryProps & { pair: SamplePair }): JSX.Element {
  const likenesses = useSignal<Likeness[]>([]);
  const samples = [[own, pair.sample] as const, [other, pair.nearest] as const].map(([side, index]) => ({
    side,
    index,
    name: summary[side].names[index] ?? "",
  }));
  useEffect(() => {
    void Promise.all(samples.map(({ side, index, name }) => likenessOf(side, index, name))).then(
      (found) => (likenesses.value = found),
    );
    // The gallery makes a new Pair for each new pair.
  }, []);
  const clouds = likenesses.value.flatMap((likeness) => (likeness && "points" in likeness ? [likeness.points] : []));
  return (
    <li class="quality-pair">
      {samples.map(({ side, name }, at) => {
        const likeness = likenesses.value[at];
        return (
          <figure key={at}>
            {likeness && "png" in likeness && <PngPicture png={likeness.png} />}
            {likeness && "points" in likeness && <CloudPicture points={likeness.points} all={clouds} side={side} />}
            <figcaption title={name}>
              <span class="muted">{side}</span> {name.split("/").at(-1)}
            </figcaption>
          </figure>
        );
      })}
      <span class="muted">{pair.distance === 0 ? "Identical" : `Distance ${figure(pair.distance)}`}</span>
    </li>
  );
}

function Gallery({
  title,
  pairs,
  ...shared
}: GalleryProps & { title: string; pairs: SamplePair[] }): JSX.Element | null {
  const shown = useSignal(pairsAtFirst);
  if (pairs.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>
        {title} <span class="muted">({formatCount(pairs.length)})</span>
      </h3>
      <ul class="quality-gallery">
        {pairs.slice(0, shown.value).map((pair) => (
          <Pair key={pair.sample} pair={pair} {...shared} />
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

export function Findings({ summary }: { summary: QualitySummary }): JSX.Element {
  const { nearest_real, copy_count, generated_duplicates, real_duplicates, uncovered } = summary.findings;
  const galleries: [string, SamplePair[], Side, Side][] = [
    ["Generated samples that copy a real one", nearest_real.slice(0, copy_count), "generated", "real"],
    ["Duplicates in the generated set", generated_duplicates, "generated", "generated"],
    ["Duplicates in the real set", real_duplicates, "real", "real"],
    [copy_count > 0 ? "Other nearest pairs" : "Nearest pairs", nearest_real.slice(copy_count), "generated", "real"],
    ["Real samples that nothing covers, furthest first", uncovered, "real", "generated"],
  ];
  return (
    <section>
      <h2>Copies and gaps</h2>
      <p>
        Copies of real samples:{" "}
        <strong class={copy_count > 0 ? "quality-verdict worse" : ""}>{formatCount(copy_count)}</strong>. Duplicates:{" "}
        {formatCount(generated_duplicates.length)} generated, {formatCount(real_duplicates.length)} real.{" "}
        <span class="muted">
          Neighbouring real samples are typically {figure(summary.findings.real_spacing)} apart, and pairs within{" "}
          {figure(summary.findings.copy_distance)} are flagged. A flipped or cropped copy can be missed.
        </span>
      </p>
      {galleries.map(([title, pairs, ...sides]) => (
        <Gallery key={title} title={title} pairs={pairs} summary={summary} sides={sides} />
      ))}
    </section>
  );
}
