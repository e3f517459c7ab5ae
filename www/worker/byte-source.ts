// Runs in a worker: lets the core read dropped files.
import type { ByteSource } from "segfair/internal";
import type { Contents, PartlyRead, Window } from "./contents";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** A read this long costs about as much as the shortest, and in a zip it brings the next members too. */
const windowBytes = 128 * 2 ** 10;
const keptWindows = 8;

/** `onLacking` is told of a file that is asked for and is not among the contents. */
export function byteSource(contents: Contents, onLacking?: (handle: number) => void): ByteSource {
  const reader = new FileReaderSync();
  let recent: (Window & { file: Blob })[] = [];

  function contentOf(handle: number): PartlyRead {
    const content = contents.get(handle);
    if (!content) onLacking?.(handle);
    if (!content || content instanceof Error) throw content ?? new Error("the file was not handed to this worker");
    return content instanceof Blob ? { size: content.size, windows: [], file: content } : content;
  }

  function readWindow(file: Blob, offset: number, length: number): Window {
    const slice = file.slice(offset, offset + Math.max(length, windowBytes));
    const window = { file, offset, bytes: new Uint8Array(reader.readAsArrayBuffer(slice)) };
    if (length < windowBytes) recent = [window, ...recent].slice(0, keptWindows);
    return window;
  }

  return {
    read(handle, offset, length) {
      const { windows, file } = contentOf(handle);
      const covers = (window: Window): boolean =>
        window.offset <= offset && offset + length <= window.offset + window.bytes.length;
      const known = windows.find(covers) ?? recent.find((window) => window.file === file && covers(window));
      const window = known ?? (file && readWindow(file, offset, length));
      return window?.bytes.subarray(offset - window.offset, offset - window.offset + length) ?? new Uint8Array();
    },
    size: (handle) => contentOf(handle).size,
  };
}

/** The move may copy, and the garbage collector soon runs for larger buffers anyway. */
const maxReleasedBytes = 2 ** 20;

let nowhere: MessagePort | undefined;

/** Frees the bytes now, by moving them to a closed port. The garbage collector would let tens of megabytes pile up. */
export function release(contents: Contents): void {
  if (!nowhere) {
    const { port1, port2 } = new MessageChannel();
    port2.close();
    nowhere = port1;
  }
  const bytes = [...contents.values()].find((content) => "windows" in content)?.windows[0]?.bytes;
  if (bytes && bytes.buffer.byteLength <= maxReleasedBytes) nowhere.postMessage(null, [bytes.buffer]);
}
