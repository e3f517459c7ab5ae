import type { JSX } from "preact";
import { formatCount } from "./count";

export interface ProgressState {
  label: string;
  done: number;
  /** 0 while it is unknown. */
  total: number;
  /** From `performance.now()`. */
  startedMs: number;
}

function timeLeft({ done, total, startedMs }: ProgressState): string {
  const elapsedS = (performance.now() - startedMs) / 1000;
  if (done === 0 || elapsedS < 0.3) return "";
  const leftS = Math.ceil((elapsedS * (total - done)) / done);
  return `, about ${leftS < 90 ? `${leftS} s` : `${Math.round(leftS / 60)} min`} left`;
}

interface Props {
  state: ProgressState;
  onCancel: () => void;
  cancelLabel?: string;
}

export function Progress({ state, onCancel, cancelLabel = "Cancel" }: Props): JSX.Element {
  const { label, done, total } = state;
  return (
    <div class="progress">
      <strong role="status">{label}</strong>
      <span class="muted">{total > 0 && `${formatCount(done)} of ${formatCount(total)}${timeLeft(state)}`}</span>
      {total > 0 ? <progress aria-label={label} value={done} max={total} /> : <progress aria-label={label} />}
      <button onClick={onCancel}>{cancelLabel}</button>
    </div>
  );
}
