// Nothing is stored, so leaving the page loses whatever has not been downloaded.
const unsavedWork = new Set<string>();

/** While any piece of work is unsaved, the browser asks before leaving the page. */
export function setUnsaved(work: string, isUnsaved: boolean): void {
  if (isUnsaved) unsavedWork.add(work);
  else unsavedWork.delete(work);
}

/** Asks the question only while the work is unsaved. */
export function mayDiscard(work: string, question: string): boolean {
  return !unsavedWork.has(work) || confirm(question);
}

addEventListener("beforeunload", (event) => {
  if (unsavedWork.size > 0) event.preventDefault();
});

// A file dropped beside a drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}
