import { expect, test, vi } from "vitest";
import { sendInTurn } from "./ask";

/** Each read that was sent, with a way to answer it. */
const sent = vi.hoisted(() => [] as { topic: string; answer: (events: object[]) => void }[]);
vi.mock("../../api/client", () => ({
  api: {
    POST: (_: string, { body }: { body: { topics: string[] } }) =>
      new Promise((answer) => sent.push({ topic: body.topics[0], answer })),
  },
  dataOf: (call: unknown) => call,
}));
vi.mock("../../api/lines", () => ({
  linesOf: (events: object[]) => [events.map((event) => JSON.stringify(event))],
}));

const group = { type: "group" };
const send = (topic: string, signal = new AbortController().signal) =>
  sendInTurn({ cluster: "main", search: { topics: [topic] }, signal, onProgress: () => {} });
const settled = () => new Promise((resolve) => setTimeout(resolve));

test("summaries go one at a time, and only a whole one is an answer", async () => {
  const unwanted = new AbortController();
  const answers = Promise.allSettled([
    send("cut"),
    send("unwanted", unwanted.signal),
    send("failed"),
    send("whole"),
  ]);
  unwanted.abort();
  const error = { code: "invalid", detail: "no good" };
  for (const [topic, ending] of [
    ["cut", []],
    ["failed", [{ type: "end", error }]],
    ["whole", [{ type: "end" }]],
  ] as const) {
    await settled();
    expect(sent.map((each) => each.topic)).toEqual([topic]);
    sent.pop().answer([group, ...ending]);
  }
  expect(await answers).toMatchObject([
    { reason: { code: "offline" } },
    { status: "rejected" },
    { reason: { message: "No good." } },
    { value: { content: [JSON.stringify(group)] } },
  ]);
});
