// The cases behind a number, worst first.
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { CaseSelection } from "segfair/internal";
import { formatCount } from "../components/count";
import { Notice } from "../components/Notice";
import { CasePicture } from "./CasePicture";
import { isOutdated, plan } from "./state";

const listedAround = 60;

export function CaseViewer({ selection, onClose }: { selection: CaseSelection; onClose: () => void }): JSX.Element {
  const { title, cases, method } = selection;
  const dialog = useRef<HTMLDialogElement>(null);
  const position = useSignal(0);
  const current = cases[position.value];
  const firstListed = Math.max(0, position.value - listedAround);

  useEffect(() => dialog.current?.showModal(), []);
  useEffect(
    () => dialog.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }),
    [position.value],
  );

  function move(steps: number): void {
    position.value = Math.min(cases.length - 1, Math.max(0, position.value + steps));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const steps = { ArrowLeft: -1, ArrowRight: 1, Home: -cases.length, End: cases.length }[event.key];
    if (!steps || (event.target as HTMLInputElement).type === "range") return;
    event.preventDefault();
    move(steps);
  }

  return (
    <dialog ref={dialog} class="case-viewer" aria-label="Cases" onClose={onClose} onKeyDown={onKeyDown}>
      <header class="row">
        <h2>{title}</h2>
        <button aria-label="Previous case" onClick={() => move(-1)}>
          ←
        </button>
        <span role="status">
          {Math.min(position.value + 1, cases.length)} of {formatCount(cases.length)}
        </span>
        <button aria-label="Next case" onClick={() => move(1)}>
          →
        </button>
        {/* Closing the dialog itself hands the focus back to what opened it. */}
        <button onClick={() => dialog.current?.close()}>Close</button>
      </header>
      <ol class="scroll" aria-label="Cases, worst first">
        {cases.slice(firstListed, position.value + listedAround).map(({ id, caption }, index) => (
          <li key={id}>
            <button
              aria-current={id === current?.id ? "true" : undefined}
              tabIndex={id === current?.id ? 0 : -1}
              onClick={() => (position.value = firstListed + index)}
            >
              <b>{id}</b> <span class="muted">{caption}</span>
            </button>
          </li>
        ))}
      </ol>
      {current && plan.value && !isOutdated.value ? (
        <CasePicture id={current.id} structure={current.structure} method={method} methods={plan.value.methods} />
      ) : (
        <Notice>These scores’ masks are not open, so there is no picture. Score the masks to see them.</Notice>
      )}
    </dialog>
  );
}
