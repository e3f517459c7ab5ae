import type { ComponentChildren, JSX } from "preact";

/** Holds a table that may be wider than the screen, and lets the keyboard scroll it. */
export function Scroll({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="scroll" tabIndex={0} role="group" aria-label={label}>
      {children}
    </div>
  );
}

/** A few lines high, however many items it has. */
export function ShortList({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <ul class="scroll short-list" tabIndex={0} aria-label={label}>
      {children}
    </ul>
  );
}
