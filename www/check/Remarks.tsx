import type { JSX } from "preact";
import type { Remark } from "segfair/internal";
import { selected } from "./state";

interface Props {
  heading: string;
  remarks: Remark[];
  /** The table's, which every place starts with. */
  title: string;
  firstNumber?: number;
}

function RemarkItem({ remark, title }: { remark: Remark; title: string }): JSX.Element {
  const { rule, place, sentence, arithmetic, assumptions } = remark;
  const row = place.slice(title.length).replace(/^, /, "");
  const pick = (): void => void (selected.value = remark);
  const unpick = (): void => void (selected.value === remark && (selected.value = undefined));
  // Not on entering, since scrolling to a focused remark brings another under the pointer.
  return (
    <li onPointerMove={pick} onPointerLeave={unpick} onFocusIn={pick} onFocusOut={unpick}>
      <code>{rule}</code> {row && <b>{row}: </b>}
      {sentence}
      {arithmetic.length + assumptions.length > 0 && (
        <details>
          <summary>{assumptions.length > 0 ? "Arithmetic and assumptions" : "Arithmetic"}</summary>
          {arithmetic.map((line, at) => (
            <p key={at}>{line}</p>
          ))}
          {assumptions.map((assumption) => (
            <p key={assumption}>Assuming that {assumption}.</p>
          ))}
        </details>
      )}
    </li>
  );
}

export function Remarks({ heading, remarks, title, firstNumber }: Props): JSX.Element | null {
  if (remarks.length === 0) return null;
  const items = remarks.map((remark, at) => <RemarkItem key={at} remark={remark} title={title} />);
  return (
    <>
      <h3>{heading}</h3>
      {firstNumber ? (
        <ol class="remarks" aria-label={heading} start={firstNumber}>
          {items}
        </ol>
      ) : (
        <ul class="remarks" aria-label={heading}>
          {items}
        </ul>
      )}
    </>
  );
}
