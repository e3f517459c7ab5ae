import type { JSX } from "preact";
import { DropZone } from "../components/DropZone";
import { error, loadExample, origin, pastedText, setClipboard, setFiles, setText, tables } from "./state";

function onPaste(event: ClipboardEvent & { currentTarget: HTMLTextAreaElement }): void {
  const { selectionStart, selectionEnd, value } = event.currentTarget;
  const html = event.clipboardData?.getData("text/html") ?? "";
  const text = event.clipboardData?.getData("text/plain") ?? "";
  // Text that is added to other text has to stay text. The example is only there to be replaced.
  const replacesAll = selectionEnd - selectionStart === value.length || origin.value === "example";
  if (!replacesAll) return;
  event.preventDefault();
  if (/<td[\s>]/i.test(html)) setClipboard(text, html);
  else setText(text);
}

function originText(): string {
  const from = origin.value;
  if (typeof from === "object" && !error.value) return `Read from ${from.files.join(", ")}.`;
  if (from === "clipboard") return "Read with the clipboard’s formatting. Editing the text above drops its bold.";
  return "Or drop a file: LaTeX, Markdown, HTML, CSV, xlsx or text.";
}

export function Source(): JSX.Element {
  const isEmpty = tables.value.length === 0;
  return (
    <div class="check-source">
      <textarea
        aria-label="Table to check"
        placeholder="Paste one or more tables with their headers: from a PDF, a web page, Word, Excel, LaTeX or Markdown"
        rows={isEmpty ? 8 : 3}
        wrap="off"
        spellcheck={false}
        value={pastedText.value}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
        onPaste={onPaste}
      />
      <DropZone
        label="Files with tables"
        compact
        filesOnly
        onFiles={(files) => setFiles(files.map(({ file }) => file))}
      >
        {originText()}
      </DropZone>
      <div class="row">
        <button class={isEmpty ? "primary" : ""} onClick={() => void loadExample()}>
          Try the FairDiff paper’s tables
        </button>
        {(pastedText.value !== "" || origin.value) && <button onClick={() => setText("")}>Clear</button>}
      </div>
    </div>
  );
}
