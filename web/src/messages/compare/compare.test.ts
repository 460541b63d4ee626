import { expect, test, vi } from "vitest";
import { excerptOf } from "./excerpt";
import { compareLines } from "./lines";
import { compareHeaders, comparePart } from "./records";

vi.mock("../../api/client", () => ({}));

const compare = (first, second, more = {}) =>
  comparePart({ value: first }, { value: second, ...more }, "value");
const rowsOf = ({ differences }) =>
  differences.map(({ place, first, second }) => [place, first, second]);

test("JSON is compared by field, in the first record's order", () => {
  const comparison = compare(
    '{"n":9007199254740993,"same":[1],"gone":null,"a b":{"x":[1,2,3]},"t":1,"kind":[]}',
    '{"new":{"k":1},"kind":{},"t":"1","a b":{"x":[1,5]},"same":[1],"n":9007199254740992}',
  );
  expect(comparison.verdict).toBe("7 fields differ");
  expect(rowsOf(comparison)).toEqual([
    ["$.n", "9007199254740993", "9007199254740992"],
    ["$.gone", "null", undefined],
    ["$['a b'].x[1]", "2", "5"],
    ["$['a b'].x[2]", "3", undefined],
    ["$.t", "1", '"1"'],
    ["$.kind", "[]", "{}"],
    ["$.new", undefined, '{"k":1}'],
  ]);
});

test.each([
  ["1", "1.0", true],
  ["1200", "1.2E+3", true],
  ["0.05", "50e-3", true],
  ["-0", "0.0e9", true],
  ['"\\u00e9"', '"é"', true],
  ["10", "1", false],
  ["-1", "1", false],
  ["0.1", "0.10000000000000001", false],
  ["1e400", "1e401", false],
  ['"1.0"', '"1"', false],
])("%s and %s are the same: %s", (first, second, same) => {
  expect(compare(`[${first}]`, `[${second}]`).verdict).toBe(
    same ? "Same fields, written differently" : "1 field differs",
  );
});

test("a repeated name is compared each time, and depth is no obstacle", () => {
  expect(rowsOf(compare('{"a":1,"a":2}', '{"a":1}'))).toEqual([["$.a", "2", undefined]]);
  const deep = (leaf) => "[".repeat(50_000) + leaf + "]".repeat(50_000);
  expect(compare(deep(1), deep(2)).differences).toMatchObject([{ first: "1", second: "2" }]);
});

test("other text is compared by line, around added and removed lines", () => {
  expect(rowsOf(compare("a\nb\nc\nd\ne", "new\na\nB\nc\ne\n"))).toEqual([
    ["Line 1", undefined, "new"],
    ["Line 2 / 3", "b", "B"],
    ["Line 4", "d", undefined],
    ["Line 6", undefined, ""],
  ]);
  expect(compare('{"a":1}', '{"a":1').verdict).toBe("1 line differs");
});

test("the lines that are not reported are the same in both", () => {
  let seed = 7;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  const lines = () => Array.from({ length: 1 + random(9) }, () => "abc"[random(3)]);
  for (let turn = 0; turn < 500; turn++) {
    const [first, second] = [lines(), lines()];
    const { differences } = compareLines(first.join("\n"), second.join("\n"));
    for (const each of differences) {
      const numbers = each.place.match(/\d+/g);
      if (each.first !== undefined)
        expect(first.splice(numbers[0] - 1, 1, "")).toEqual([each.first]);
      if (each.second !== undefined)
        expect(second.splice(numbers.at(-1) - 1, 1, "")).toEqual([each.second]);
    }
    expect(first.join("")).toBe(second.join(""));
  }
});

test("texts that are too long to align say so", () => {
  const middle = Array.from({ length: 3000 }, (_, n) => n).join("\n");
  expect(compare(`a\n${middle}\nb`, `A\n${middle}\nB`).verdict).toBe(
    "2 lines differ, by position: too many to align",
  );
});

test("nothing is called the same that only looks so", () => {
  expect(compare(null, null).verdict).toBe("Same");
  expect(rowsOf(compare(null, ""))).toEqual([["Whole value", null, ""]]);
  expect(compare("\ufffd", "\ufffd", { valueBase64: "/w==" }).verdict).toMatch("different bytes");
  expect(compare("x", "x", { valueNote: "withheld by pii" }).verdict).toMatch("Not compared");
});

test("headers are compared by name and turn, and as bytes if they are no text", () => {
  const header = (name, value, valueBase64) => ({ name, value, valueBase64 });
  const [a, b] = [header("a", "1"), header("b", null)];
  expect(compareHeaders([a, b], [b, a]).verdict).toBe("Same, in another order");
  expect(
    rowsOf(
      compareHeaders(
        [a, header("a", "2"), b, header("raw", "\ufffd", "/w==")],
        [header("raw", "\ufffd", "/g=="), a],
      ),
    ),
  ).toEqual([
    ["a", "2", undefined],
    ["b", null, undefined],
    ["raw", "FF", "FE"],
  ]);
});

test("an excerpt shows the difference however far in it is, in whole words and characters", () => {
  const far = ". ".repeat(5000);
  const [before, changed, after] = excerptOf(`${far}paid${far}`, `${far}pail${far}`);
  expect([before.length, changed, after.length]).toEqual([61, "paid", 61]);
  expect(excerptOf("a 😀 b", "a 😁 b")).toEqual(["a ", "😀", " b"]);
  expect(excerptOf("-\u202e", "-")).toEqual(["-", "‹202E›", ""]);
});
