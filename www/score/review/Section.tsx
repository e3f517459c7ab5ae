import type { ComponentChildren, JSX } from "preact";

export type SectionTitle = "Sets" | "Labels" | "Pairs" | "Case table" | "Size and spacing";

const idOf = (title: SectionTitle): string => `review-${title.replaceAll(" ", "-")}`;

export function Section({ title, children }: { title: SectionTitle; children: ComponentChildren }): JSX.Element {
  return (
    <section>
      <h2 id={idOf(title)} tabIndex={-1}>
        {title}
      </h2>
      {children}
    </section>
  );
}

/** A link cannot do this, since the address's fragment names the view. */
export function focusSection(title: SectionTitle): void {
  const heading = document.getElementById(idOf(title));
  heading?.focus();
  heading?.scrollIntoView();
}
