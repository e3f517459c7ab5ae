import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { CheckReport } from "segfair/internal";
import { setUnsaved } from "../components/unsaved";
import { download } from "../components/download";

export function ReviewText({ report }: { report: CheckReport }): JSX.Element {
  const box = useRef<HTMLTextAreaElement>(null);
  const outcome = useSignal<{ review: string; message: string }>();
  const { review } = report;

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(review);
      setUnsaved("check", false);
      outcome.value = { review, message: "Copied." };
    } catch {
      box.current?.select();
      outcome.value = { review, message: "The browser refused. The text is selected: copy it with the keyboard." };
    }
  }

  function save(): void {
    download(
      "table-check.json",
      JSON.stringify(report, (_, value: unknown) => value ?? null, 2),
      "application/json",
    );
    setUnsaved("check", false);
  }

  return (
    <section>
      <h2>For your review</h2>
      <textarea
        ref={box}
        class="check-review"
        aria-label="Text for a review"
        readOnly
        rows={Math.min(16, 2 + review.split("\n").length)}
        value={review}
      />
      <div class="row">
        <button class="primary" onClick={() => void copy()}>
          Copy the text
        </button>
        <button onClick={save}>Save the report as JSON</button>
        <span aria-live="polite">{outcome.value?.review === review && outcome.value.message}</span>
      </div>
    </section>
  );
}
