// Runs in a worker: lets the core read dropped files.
import type { ByteSource } from "segfair";
import type { Contents } from "./contents";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** A read this long costs about as much as the shortest, and in a zip it brings the next members too. */
const windowBytes = 128 * 2 ** 10;
const keptWindows = 8;

interface Window {
  file: Blob;
  offset: number;
  bytes: Uint8Array;
}

/** `onLacking` is told of a file that is asked for and is not among the contents. */
export function byteSource(contents: Contents, onLacking?: (handle: number) => void): ByteSource {
  const reader = new FileReaderSync();
  let windows: Window[] = [];

  function contentOf(handle: number): Blob | Uint8Array {
    const content = contents.get(handle);
    if (!content) onLacking?.(handle);
    if (!content || content instanceof Error) throw content ?? new Error("the file was not handed to this worker");
    return content;
  }

  function readFile(file: Blob, offset: number, length: number): Uint8Array {
    const read = (count: number): Uint8Array =>
      new Uint8Array(reader.readAsArrayBuffer(file.slice(offset, offset + count)));
    if (length >= windowBytes) return read(length);
    const covers = (window: Window): boolean =>
      window.file === file && window.offset <= offset && offset + length <= window.offset + window.bytes.length;
    const window = windows.find(covers) ?? { file, offset, bytes: read(windowBytes) };
    windows = [window, ...windows.filter((other) => other !== window)].slice(0, keptWindows);
    return window.bytes.subarray(offset - window.offset, offset - window.offset + length);
  }

  return {
    read(handle, offset, length) {
      const content = contentOf(handle);
      return content instanceof Blob ? readFile(content, offset, length) : content.subarray(offset, offset + length);
    },
    size(handle) {
      const content = contentOf(handle);
      return content instanceof Blob ? content.size : content.length;
    },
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
  const bytes = [...contents.values()].find((content) => content instanceof Uint8Array);
  if (bytes && bytes.buffer.byteLength <= maxReleasedBytes) nowhere.postMessage(null, [bytes.buffer]);
}
