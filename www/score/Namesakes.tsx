import type { JSX } from "preact";
import { Notice } from "../components/Notice";
import { dropped, replaceEarlier } from "./state";

/** A file that comes with the name of an earlier one may be another site's, or a correction. */
export function Namesakes(): JSX.Element | null {
  const newest = dropped.value.findLast(({ namesakeOf }) => namesakeOf);
  if (!newest) return null;
  return (
    <Notice>
      Another {newest.namesakeOf} was added, as {newest.path}.{" "}
      <button class="link" onClick={() => replaceEarlier(newest)}>
        Use it in place of the earlier one
      </button>
    </Notice>
  );
}
