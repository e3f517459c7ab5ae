import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { mayLackFiles } from "../components/DropZone";

function dismiss(): void {
  mayLackFiles.value = false;
}

/** It is about one drop, so it does not follow the user to another view. */
export function HiddenFilesNote({ viewId }: { viewId: string }): JSX.Element | null {
  useEffect(() => dismiss, [viewId]);
  if (!mayLackFiles.value) return null;
  return (
    <p class="note hidden-files">
      When several things are dropped on a page opened from disk, this browser hides files whose names Windows forbids,
      such as <code>12:30.png</code>. If yours have such names, drop one folder at a time.{" "}
      <button class="link" onClick={dismiss}>
        Dismiss
      </button>
    </p>
  );
}
