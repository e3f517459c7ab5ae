// A worker that unpacks the core and is then ended, since the decoder's memory is never given back otherwise.
import initDecoder, { decompress } from "brotli-dec-wasm/web";

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

async function unpack(decoder: string, core: string): Promise<void> {
  await initDecoder({ module_or_path: fromBase64(decoder) });
  const bytes = decompress(fromBase64(core)) as Uint8Array<ArrayBuffer>;
  postMessage(bytes, { transfer: [bytes.buffer] });
}

onmessage = ({ data }: MessageEvent<[string, string]>) => void unpack(...data).catch(reportError);
