import { expect, test, vi } from "vitest";
import { countAll, likelySpan } from "./countAll";

vi.mock("../../api/client", () => ({}));

const hour = 3_600_000;
const start = Date.UTC(2025, 9, 9);
const spread = (count: number, span: number) =>
  Array.from({ length: count }, (_, index) => start + Math.floor((span * index) / count));

/** Counts `times` as the server would, and gives the targets that it was asked for. */
async function counting(times: number[], guess: number, stop = "end") {
  const asked: string[] = [];
  const ask = async ({ by: [target], top }: { by: string[]; top?: number }) => {
    asked.push(target);
    const grain = parseInt(target.replace("time:", ""));
    const counts = new Map<number, number>();
    for (const time of times) {
      const bucket = time - (time % grain);
      counts.set(bucket, (counts.get(bucket) ?? 0) + 1);
    }
    const lines = [...counts].map(([time, count]) => JSON.stringify({ by: [time], count }));
    return { content: lines.slice(0, top), end: { stop, groups: counts.size } };
  };
  const { content } = await countAll(ask, guess);
  expect(content.stamps.reduce((sum, { count }) => sum + count, 0)).toBe(times.length);
  return asked;
}

test("a guess that is wrong by ten times takes one read", async () => {
  for (const guess of [hour / 10, hour, 10 * hour])
    expect(await counting(spread(60_000, 2 * hour), 2 * guess)).toHaveLength(1);
});

test("buckets that are too many are never cut short, but counted again", async () => {
  expect(await counting(spread(60_000, 2 * hour), 1)).toEqual(["time:1ms", "time:10000ms"]);
});

test("buckets that are too few are refined, unless the read met a ceiling", async () => {
  const times = spread(100, 60_000);
  expect(await counting(times, 1000 * hour)).toEqual(["time:900000ms", "time:1000ms"]);
  expect(await counting(times, 1000 * hour, "time-ceiling")).toEqual(["time:900000ms"]);
  expect((await counting([start], 1000 * hour)).at(-1)).toBe("time:1ms");
});

test("the span is guessed from the rows' pace, within the range", () => {
  const rows = [{ timestamp: start }, { timestamp: -1 }, { timestamp: start + 999 }];
  const topic = { partitions: [{ start: 100, end: 10_100 }] };
  expect(likelySpan({ rows, scanned: 10, skipped: 0 }, topic)).toBe(1_000_000);
  expect(likelySpan({ rows, scanned: 10, skipped: 990 }, topic)).toBe(10_000);
  expect(likelySpan({ rows, scanned: 10, skipped: 0, start: { from: 0, to: 5000 } }, topic)).toBe(
    5000,
  );
});
