import { lostConnection } from "../../api/problem";
import type { Api } from "../../api/types";

type Bytes = Uint8Array<ArrayBuffer>;

const lineFeed = 10;
const blobSize = 8_000_000;

/** Takes an output stream apart, wherever its chunks end: an event on each line, and raw bytes after `output`. */
async function* partsOf(
  stream: ReadableStream<Bytes>,
): AsyncGenerator<Bytes | Api["OutputStreamEvent"]> {
  const reader = stream.getReader();
  const decoder = new TextDecoder();
  let line = "";
  let owed = 0;
  for (;;) {
    const { done, value } = await reader.read().catch(() => Promise.reject(lostConnection()));
    if (done) return;
    for (let rest = value; rest.length > 0;) {
      const length =
        owed > 0 ? Math.min(owed, rest.length) : rest.indexOf(lineFeed) + 1 || rest.length;
      const piece = rest.subarray(0, length);
      rest = rest.subarray(length);
      if (owed > 0) {
        owed -= length;
        yield piece;
        continue;
      }
      line += decoder.decode(piece, { stream: true });
      if (!line.endsWith("\n")) continue;
      const event = JSON.parse(line) as Api["OutputStreamEvent"];
      line = "";
      if (event.type === "output") owed = event.bytes;
      else yield event;
    }
  }
}

/** A browser keeps large blobs on disk, and says that it had no room only when one is read. */
async function stored(pieces: Bytes[]): Promise<Blob> {
  const blob = new Blob(pieces);
  await blob
    .slice(-1)
    .arrayBuffer()
    .catch(() =>
      Promise.reject(
        new Error("The browser has no room for a file this large. Use Copy as command instead."),
      ),
    );
  return blob;
}

export interface Output {
  file: Blob;
  end: Api["EndEvent"];
}

/** The file that a stream holds, and how its read ended. It rejects when the stream was cut. */
export async function receive(
  stream: ReadableStream<Bytes>,
  onProgress: (event: Api["ProgressEvent"]) => void,
): Promise<Output> {
  const blobs: Blob[] = [];
  const pieces: Bytes[] = [];
  let size = 0;
  for await (const part of partsOf(stream)) {
    if (part instanceof Uint8Array) {
      pieces.push(part);
      size += part.length;
      if (size >= blobSize * (blobs.length + 1)) blobs.push(await stored(pieces.splice(0)));
    } else if (part.type === "progress") onProgress(part);
    else if (part.type === "end")
      return { file: new Blob([...blobs, await stored(pieces)]), end: part };
  }
  throw lostConnection();
}
