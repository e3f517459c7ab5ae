import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { type Dropped, fromDrop, fromPicker } from "./dropped";
import { messageOf, Notice } from "./Notice";

interface Props {
  /** Names the zone for screen readers. */
  label: string;
  onFiles: (files: Dropped[]) => void;
  compact?: boolean;
  filesOnly?: boolean;
  children: ComponentChildren;
}

export function DropZone({ label, onFiles, compact, filesOnly, children }: Props): JSX.Element {
  const state = useSignal<"idle" | "hovered" | "listing">("idle");
  const error = useSignal<string>();

  function accept(files: Dropped[]): void {
    error.value = files.length === 0 ? "That held no files." : undefined;
    if (files.length > 0) onFiles(files);
  }

  function onDrop(event: DragEvent): void {
    event.preventDefault();
    if (!event.dataTransfer) return;
    state.value = "listing";
    fromDrop(event.dataTransfer)
      .then(accept, (thrown) => (error.value = messageOf(thrown)))
      .finally(() => (state.value = "idle"));
  }

  function onPick({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    accept(fromPicker(currentTarget.files));
    // Lets the same choice be made again.
    currentTarget.value = "";
  }

  return (
    <div
      class={`drop-zone ${compact ? "compact" : ""} ${state.value}`}
      role="group"
      aria-label={label}
      onDragOver={(event) => {
        event.preventDefault();
        state.value = "hovered";
      }}
      onDragLeave={() => (state.value = "idle")}
      onDrop={onDrop}
    >
      <div>{state.value === "listing" ? <p role="status">Listing the files…</p> : children}</div>
      <div class="row">
        {!filesOnly && (
          <label class="button">
            Choose folder
            <input
              class="visually-hidden"
              type="file"
              ref={(input) => void input?.setAttribute("webkitdirectory", "")}
              onChange={onPick}
            />
          </label>
        )}
        <label class="button">
          Choose files
          <input class="visually-hidden" type="file" multiple onChange={onPick} />
        </label>
      </div>
      {error.value && <Notice tone="error">{error.value}</Notice>}
    </div>
  );
}
