import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";

/** Its content is built only while it is open. */
export function Disclosure({ summary, children }: { summary: string; children: ComponentChildren }): JSX.Element {
  const isOpen = useSignal(false);
  return (
    <details class="disclosure" onToggle={({ currentTarget }) => (isOpen.value = currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen.value && children}
    </details>
  );
}
