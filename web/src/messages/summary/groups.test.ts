import { expect, test, vi } from "vitest";
import { bucketLength } from "./grouping";
import { groupOf } from "./groups";
import { scaleOf, seriesOf } from "./series";
import { labelOf, statLabel } from "./values";

vi.mock("../context", () => ({}));
vi.mock("./useAnswer", () => ({}));

test("a group keeps its digits, and its values can be told apart", () => {
  const stats = ["sum:$.n", "min:$.x"];
  const {
    by,
    count,
    stats: [sum, min],
  } = groupOf(
    '{"by":[1,"1",null,"null","",{"a":1.10},"a\\u001b"],"count":2,' +
      '"stats":{"min:$.x":null,"sum:$.n":-18014398509481986.25}}',
    { by: [], stats },
  );
  expect(by.map(labelOf)).toEqual(["1", '"1"', "null", '"null"', '""', '{"a":1.10}', "a‹1B›"]);
  expect([count, statLabel(stats[0], sum, "UTC"), statLabel(stats[1], min, "UTC")]).toEqual([
    2,
    "-18,014,398,509,481,986.25",
    "–",
  ]);
});

test.each([
  ["avg:$.n", "1234.3333333333333", "1,234.3333"],
  ["avg:$.n", "0.000012", "0.000012"],
  ["max:$.n", "1234.3333333333333", "1,234.3333333333333"],
  ["max:timestamp", "1760011200000", "2025-10-09 14:00:00.000"],
  ["distinct:time:1h", "1200", "1,200"],
])("%s of %s is shown as %s", (stat, text, label) => {
  expect(statLabel(stat, { type: "number", text }, "Europe/Oslo")).toBe(label);
});

test("a bucket is as long as its duration", () => {
  const targets = ["time:500ms", "time:90", "time:1h30m", "time:1.5D", "timestamp"];
  expect(targets.map(bucketLength)).toEqual([500, 90_000, 5_400_000, 129_600_000, 1]);
});

test("small series are added up as counts, and left out as statistics", () => {
  const grouping = { by: ["$.n", "time:1s"], stats: ["max:$.n"] };
  const groups = [1, 2, 3, 4, 5, 6, 7].flatMap((n) =>
    [-1000, 5000].map((time) =>
      groupOf(JSON.stringify({ by: [n, time], count: n, stats: { "max:$.n": n } }), grouping),
    ),
  );
  const drawn = (measure: "count" | number) => {
    const { series, omitted } = seriesOf({ grouping, groups }, measure, "UTC");
    return [series.map(({ name, amounts }) => `${name}: ${[...amounts].join()}`).slice(4), omitted];
  };
  expect(drawn("count")).toEqual([["3: 5000,3", "2 more: 5000,3"], 0]);
  expect(drawn(0)).toEqual([["3: 5000,3"], 2]);
});

test("a scale always has zero", () => {
  expect([[2, 4], [-1, 3], [-5], [0]].map((amounts) => scaleOf(amounts).depth(0))).toEqual([
    100, 75, 0, 100,
  ]);
});
