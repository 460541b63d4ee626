import { expect, test } from "vitest";
import { receive } from "./output";

const bytesOf = (text: string) => [...new TextEncoder().encode(text)];
const event = (members: object) => bytesOf(`${JSON.stringify(members)}\n`);
const output = (bytes: number[]) => event({ type: "output", bytes: bytes.length }).concat(bytes);

function streamOf(bytes: number[], chunk: number) {
  const all = Uint8Array.from(bytes);
  return new ReadableStream<Uint8Array<ArrayBuffer>>({
    start(controller) {
      for (let at = 0; at < all.length; at += chunk)
        controller.enqueue(all.subarray(at, at + chunk));
      controller.close();
    },
  });
}

const contents = [bytesOf('{"type":"end"}\nè'), [], [0xff, 0, 10, 0xc3]];
const end = { type: "end", complete: true, partialNote: "crème" };
const whole = [
  event({ type: "start" }),
  ...contents.map(output),
  event({ type: "progress", scanned: 3 }),
  event({ type: "later" }),
  event(end),
].flat();

test("the file has exactly the output's bytes, wherever chunks end", async () => {
  for (let chunk = 1; chunk <= whole.length; chunk++) {
    const scanned: number[] = [];
    const received = await receive(streamOf(whole, chunk), (progress) =>
      scanned.push(progress.scanned),
    );
    expect([...new Uint8Array(await received.file.arrayBuffer())]).toEqual(contents.flat());
    expect([received.end, scanned]).toEqual([end, [3]]);
  }
});

test("a stream that is cut anywhere gives no file", async () => {
  for (let length = 0; length < whole.length; length++) {
    await expect(receive(streamOf(whole.slice(0, length), 7), () => {})).rejects.toMatchObject({
      code: "offline",
    });
  }
});

test("a file of several blobs keeps its order", async () => {
  const stream = new Blob(
    ["a", "b", "c", "d"]
      .flatMap((letter) => ['{"type":"output","bytes":5000000}\n', letter.repeat(5_000_000)])
      .concat('{"type":"end"}\n'),
  ).stream();
  const text = await (await receive(stream, () => {})).file.text();
  expect([text.length, ...["a", "b", "c", "d"].map((letter) => text.indexOf(letter))]).toEqual([
    2e7, 0, 5e6, 1e7, 1.5e7,
  ]);
});
