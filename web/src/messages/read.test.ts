import { expect, test, vi } from "vitest";
import { noCounts } from "./counts";
import type { Search } from "./draft";
import { type Read, Reader } from "./read";

const server = vi.hoisted(() => ({ chunks: [] as string[][] }));
vi.mock("../api/client", () => ({ api: { POST: () => ({}) }, dataOf: (call: unknown) => call }));
vi.mock("../api/lines", () => ({ linesOf: () => server.chunks }));
vi.stubGlobal("window", globalThis);

const record = (offset: number, value = "") =>
  JSON.stringify({ type: "record", partition: 0, offset, key: null, value, headers: [] });
const records = (count: number) => Array.from({ length: count }, (_, offset) => record(offset));

/** The read of these lines and then an `end`, once it is over. */
function read(lines: string[], search: Search = {}): Promise<Read> {
  const end = { ...noCounts, type: "end", stop: "end", complete: true, cursor: null };
  server.chunks = [lines, [JSON.stringify(end)]];
  const reader = new Reader("main", "orders");
  return new Promise((resolve, reject) => {
    reader.store.subscribe(() => {
      const now = reader.store.get();
      if (now.phase !== "idle" && now.phase !== "running") resolve(now);
    });
    reader.run(search).catch(reject);
  });
}

const ending = ({ phase, full, rows }: Read) => [phase, full, rows.length];

test("a read stops once it has 200,000 rows", async () => {
  const lines = records(200_000);
  expect(ending(await read(lines.slice(1)))).toEqual(["ended", false, 199_999]);
  expect(ending(await read(lines))).toEqual(["stopped", true, 200_000]);
});

test("a read stops past 250 million characters", async () => {
  const lines = Array<string>(250).fill(record(0, "x".repeat(1_000_000)));
  expect(ending(await read(lines))).toEqual(["ended", false, 250]);
  expect(ending(await read([...lines, record(1, "x")]))).toEqual(["stopped", true, 251]);
});

test.each([
  [10_000, 0],
  [10_001, 1],
])("following %i rows drops the oldest %i", async (count, dropped) => {
  const followed = await read(records(count), { follow: true });
  expect(ending(followed)).toEqual(["ended", false, 10_000]);
  expect([followed.dropped, followed.rows[0]?.offset]).toEqual([dropped, dropped]);
});

test("a cursor past skipped offsets is not the read's origin", async () => {
  const progress = (skipped: number) =>
    JSON.stringify({ ...noCounts, type: "progress", share: 0, skipped, cursor: "c" });
  expect((await read([progress(0)])).origin).toBe("c");
  expect((await read([progress(9)])).origin).toBeUndefined();
});
