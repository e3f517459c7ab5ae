import type { ComponentChildren, JSX } from "preact";

interface Props {
  tone?: "info" | "warning" | "error";
  children: ComponentChildren;
}

export function Notice({ tone = "info", children }: Props): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "error" ? "alert" : undefined}>
      {children}
    </div>
  );
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
