import { lostConnection } from "./problem";

/** The whole lines of a stream, as many at a time as have arrived. */
export async function* linesOf(stream: ReadableStream<BufferSource>): AsyncGenerator<string[]> {
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(() => Promise.reject(lostConnection()));
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    yield lines;
  }
}
