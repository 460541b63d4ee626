import { expect, test } from "vitest";
import { noCounts } from "../../messages/counts";
import { lookupFragment, lookupSearch, parseLookup } from "./lookup";
import { omissionsOf } from "./omissions";
import { chartOf, formatGap, stepsOf } from "./steps";
import { readTimeline } from "./timeline";

const row = (topic, timestamp, offset = 0) => ({
  type: "record",
  topic,
  partition: 0,
  offset,
  timestamp,
});
const end = (members = {}) => ({ ...noCounts, type: "end", stop: "end", ...members });

async function* batchesOf(...batches) {
  for (const events of batches) yield events.map((event) => JSON.stringify(event));
}

test("any text comes back from the address", () => {
  for (const text of ["ord-7", "a&from=b #c+%20", "Ærø 🚚"])
    for (const from of ["", "-1h"])
      for (const word of [false, true])
        expect(parseLookup(lookupFragment({ text, word, from }))).toEqual({ text, word, from });
  for (const fragment of ["", "#", "#find=", "#from=-1h"])
    expect(parseLookup(fragment)).toBeUndefined();
});

test("ceilings are lifted only when that is asked for", () => {
  const lookup = { text: "ord-7", from: "-1h" };
  expect(lookupSearch(lookup, false)).not.toHaveProperty("maxTime");
  expect(lookupSearch(lookup, true)).toMatchObject({ from: "-1h", maxTime: "none" });
});

test("`word` is sent only when it is set", () => {
  const filterWith = (word) => lookupSearch({ text: "ord-7", word, from: "" }, false).filter;
  expect(filterWith(false)).not.toHaveProperty("word");
  expect(filterWith(true)).toEqual({ mode: "contains", text: "ord-7", anywhere: true, word: true });
});

test("rows are shown only with the end that says how whole they are", async () => {
  const reports = [];
  const coming = [[{ type: "progress", share: 0.5 }], [row("a", 1)]];
  const timeline = await readTimeline(batchesOf(...coming, [end()]), (each) => reports.push(each));
  expect(reports.map(({ progress, rows }) => [progress.share, rows])).toEqual([
    [0.5, []],
    [0.5, []],
  ]);
  expect(timeline).toMatchObject({ phase: "ended", rows: [row("a", 1)] });
  await expect(readTimeline(batchesOf(...coming), () => {})).rejects.toThrow("was lost");

  const failure = end({ stop: "error", error: { code: "unavailable", detail: "no broker" } });
  const failed = await readTimeline(batchesOf([failure]), () => {});
  expect([failed.phase, failed.error.message]).toEqual(["failed", "No broker."]);
});

test("a missing or absurd timestamp has no gap and no mark", () => {
  const steps = stepsOf([
    row("c", -1),
    row("b", 1000),
    row("a", 1000),
    row("b", 2000, 1),
    row("a", 9e15, 1),
  ]);
  expect(steps.map(({ gap }) => gap)).toEqual([undefined, undefined, 0, 1000, undefined]);
  const { lanes, marks, from, to } = chartOf(steps);
  expect(lanes.map(({ topic, count }) => topic + count)).toEqual(["c1", "b2", "a2"]);
  expect(marks.map(({ lane }) => lane)).toEqual([1, 2, 1]);
  expect([from, to]).toEqual([960, 2040]);
});

test("a lone record's chart has a width", () => {
  expect(chartOf(stepsOf([row("a", 0)]))).toMatchObject({ from: 0, to: 2 });
});

test.each([
  [0, "0 ms"],
  [999, "999 ms"],
  [1250, "1.25 s"],
  [59_999, "59.999 s"],
  [60_000, "1 min"],
  [200_900, "3 min 20 s"],
  [3_601_000, "1 h"],
  [187_200_000, "2 d 4 h"],
])("a gap of %i ms is %s", (gap, text) => expect(formatGap(gap)).toBe(text));

test("each omission names its topic, and is said once", () => {
  const warning = "2 values of b could not be searched: they have a registry's framing";
  expect(omissionsOf(end())).toEqual([]);
  expect(
    omissionsOf(
      end({
        failedTopics: [{ topic: "a", reason: "the broker refused\u001b" }],
        unsearched: [{ topic: "b", part: "value", count: 2, format: "framed", warning }],
        framed: 2,
        lost: [{ topic: "c", partition: 1, offsets: 5 }],
      }),
    ),
  ).toEqual([
    "a could not be read. The broker refused‹1B›.",
    "c: Retention deleted records before they were read: 5 offsets of partition 1.",
    "b: 2 values could not be searched: they have a registry's framing.",
  ]);
});
