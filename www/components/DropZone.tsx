import { signal, useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { countFolders, type Dropped, fromDrop, listed, openAll } from "./dropped";
import { entriesFail, type Listed } from "./folders";
import { messageOf, Notice } from "./Notice";

interface Props {
  /** Names the zone for screen readers. */
  label: string;
  onFiles?: (files: Dropped[]) => void;
  /** In place of `onFiles`, for a view that can start from the names alone. */
  onListing?: (files: Listed[]) => void;
  compact?: boolean;
  filesOnly?: boolean;
  children: ComponentChildren;
}

/** Whether the last drop was listed in the way that can leave files out. */
export const mayLackFiles = signal(false);

const selectsFolder = (input: HTMLInputElement | null): void => input?.setAttribute("webkitdirectory", "");

/** Leaves a lone folder to the input under the pointer, which lists all of it. Until the drop only its type shows. */
function leaveFolderToInput(event: DragEvent): void {
  const transfer = event.dataTransfer;
  const mayBeFolder = transfer?.items.length === 1 && transfer.items[0]?.type === "";
  if (mayBeFolder && (event.type !== "drop" || countFolders(transfer) === 1)) event.stopPropagation();
}

export function DropZone({ label, onFiles, onListing, compact, filesOnly, children }: Props): JSX.Element {
  const state = useSignal<"idle" | "hovered" | "listing">("idle");
  const error = useSignal<string>();

  async function accept(listing: Listed[] | Promise<Listed[]>): Promise<void> {
    [state.value, error.value] = ["listing", undefined];
    try {
      const files = await listing;
      if (files.length === 0) throw new Error("That held no files.");
      onListing?.(files);
      onFiles?.(await openAll(files));
    } catch (thrown) {
      error.value = messageOf(thrown);
    }
    state.value = "idle";
  }

  function onDrop(event: DragEvent): void {
    event.preventDefault();
    if (!event.dataTransfer) return;
    mayLackFiles.value = entriesFail && countFolders(event.dataTransfer) > 0;
    void accept(fromDrop(event.dataTransfer));
  }

  function onPick({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    mayLackFiles.value = false;
    void accept(Array.from(currentTarget.files ?? [], listed));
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
      onDragEnter={() => (state.value = "hovered")}
      onDragLeave={({ currentTarget, relatedTarget }) =>
        currentTarget.contains(relatedTarget as Node | null) || (state.value = "idle")
      }
      onDrop={onDrop}
    >
      <div>{state.value === "listing" ? <p role="status">Listing the files…</p> : children}</div>
      <div class="row">
        {!filesOnly && (
          <label class="button">
            Choose folder
            <input class="visually-hidden" type="file" ref={selectsFolder} onChange={onPick} />
          </label>
        )}
        <label class="button">
          Choose files
          <input class="visually-hidden" type="file" multiple onChange={onPick} />
        </label>
      </div>
      {entriesFail && !filesOnly && (
        <input
          class="folder-catcher"
          type="file"
          title=""
          tabIndex={-1}
          aria-hidden
          ref={selectsFolder}
          onDragOver={leaveFolderToInput}
          onDrop={leaveFolderToInput}
          onChange={onPick}
        />
      )}
      {error.value && <Notice tone="error">{error.value}</Notice>}
    </div>
  );
}
