import { expect, test } from "vitest";
import { fieldPaths, parseJson, parsePath, spellPath, textOf, valueAt } from "./json";

const at = (text: string, path: string) =>
  valueAt(parseJson(text)!, path).map((value) => textOf(value, text));

test("digits, order and repeated names are kept", () => {
  const text = '{"2":9007199254740993,"1":1.50e+3,"2":-0,"__proto__":[ 1e999 ]}';
  expect(at(text, "$.*")).toEqual(["9007199254740993", "1.50e+3", "-0", "[ 1e999 ]"]);
  expect(at(text, "$.2")).toEqual(["9007199254740993", "-0"]);
});

test("escapes are read, and a byte order mark is passed over", () => {
  expect(at('\ufeff {"cr\\u00e8me":"a\\"\\\\\\n"}\r\n', "$.crème")).toEqual(['a"\\\n']);
});

test("it takes exactly what JSON.parse takes", () => {
  const pieces = [
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    '"a"',
    '"a":',
    "0",
    "-",
    ".5",
    "e1",
    "null",
    " ",
    '"',
    "\\",
    "\n",
  ];
  const parses = (text: string) => {
    try {
      return JSON.parse(text) !== undefined;
    } catch {
      return false;
    }
  };
  let texts = [""];
  for (let length = 0; length < 4; length++)
    texts = texts.flatMap((text) => pieces.map((piece) => text + piece));
  texts.push(
    "",
    "[0,]",
    '{"a":0,}',
    "[[],[]]",
    "[[][]]",
    '[{"a":[]}]',
    "[{]}",
    '"\\x"',
    "truex",
    "NaN",
    "\u00a00",
  );
  expect(texts.filter((text) => (parseJson(text) !== undefined) !== parses(text))).toEqual([]);
});

test("depth and long strings overflow no stack", () => {
  const deep = "[".repeat(200_000) + "]".repeat(200_000);
  expect(parseJson(deep)?.end).toBe(deep.length);
  expect(parseJson(deep.slice(0, -1))).toBeUndefined();
  expect(parseJson(`"${"é".repeat(10_000_000)}${"\\n".repeat(1_000_000)}"`)?.type).toBe("string");
});

test("simple paths select, and others do not", () => {
  const text = '{"a":{"b":1},"odd name":2,"trace-id":3,"items":[{"sku":"x"},{},{"sku":"y"}]}';
  expect(
    ["$.a.b", "a.b", "$['odd name']", '$["odd name"]', "$.trace-id"].flatMap((path) =>
      at(text, path),
    ),
  ).toEqual(["1", "1", "2", "2", "3"]);
  expect(at(text, "$.items[*].sku")).toEqual(["x", "y"]);
  expect([...at(text, "$.items[0].sku"), ...at(text, "$.items[-1].sku")]).toEqual(["x", "y"]);
  expect(at(text, "$")).toEqual([text]);
  expect(at(text, "$.items[9]")).toEqual([]);
  for (const path of ["$..sku", "$.items[0:1]", "$[?(@.a)]", "$.items.length()", "$.", ""])
    expect(parsePath(path)).toBeUndefined();
});

test("any name can be spelt and read back", () => {
  expect(spellPath(["items", 0, null, "it's", 'a"b'])).toBe(`$.items[0][*]['it\\'s']['a"b']`);
  for (const name of ["", "*", "0", "a.b", "\\", "\\'", '\\"', "\n\u0000", "größe 📦"])
    expect(parsePath(spellPath([name]))).toEqual([name]);
});

test("paths are distinct, shallowest first and bounded", () => {
  const texts = [
    '{"a":{"b":1},"items":[{"sku":1},{"sku":2}]}',
    null,
    "text",
    '{"odd name":1,"a":2}',
  ];
  expect(fieldPaths(texts)).toEqual([
    "$.a",
    "$.items",
    "$['odd name']",
    "$.a.b",
    "$.items[*]",
    "$.items[*].sku",
  ]);
  expect(fieldPaths(texts, 2)).toEqual(["$.a", "$.items"]);
});
