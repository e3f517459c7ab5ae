const revokeAfterMs = 60_000;

/** Saves to the user's disk. The name must already be safe as a file name. */
export function download(name: string, content: string | Uint8Array | Blob, type = "application/octet-stream"): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content as BlobPart], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), revokeAfterMs);
}
