import type { JSX } from "preact";
import { ShortList } from "../../components/Scroll";

export function Notes({ notes }: { notes: string[] }): JSX.Element | null {
  if (notes.length === 0) return null;
  return (
    <ShortList label="Notes on the files">
      {notes.map((note) => (
        <li key={note} class="muted">
          {note}
        </li>
      ))}
    </ShortList>
  );
}
