import { describe, expect, test } from "vitest";
import type { Read, Row } from "../read";
import { highlights, judge } from "./match";
import { narrows } from "./narrower";
import { holdsAll, partsOf } from "./parts";
import { compile } from "./pattern";

const contains = (text: string) =>
  compile({ mode: "contains", text, anywhere: false, word: false })!;
const regex = (text: string) => compile({ mode: "regex", text, anywhere: false, word: false });
const rowOf = (members: Partial<Row>) =>
  ({
    key: null,
    value: null,
    headers: [],
    keySerde: "string",
    valueSerde: "string",
    ...members,
  }) as Row;

describe("Contains", () => {
  test.each([
    ["CRÈME", "crème", "match"],
    ["creme", "crème", "miss"],
    ["ẞ", "ß", "match"],
    ["ss", "ß", "miss"],
    ["ς", "Σ", "match"],
    ["k", "\u212a", "match"],
    ["i", "İ", "miss"],
    ["𐐀", "𐐨", "match"],
    ["a.c", "abc", "miss"],
    ["(a-[", "(A-[", "match"],
    ["CRÈME", String.raw`{"a":"cr\u00e8me"}`, "match"],
    [String.raw`cr\u00e8me`, String.raw`{"a":"cr\u00e8me"}`, "match"],
    ["crème", String.raw`INFO {"a":"cr\u00e8me"`, "match"],
    ["crème", String.raw`cr\u00e8me "a"`, "miss"],
    ["Tromsø", JSON.stringify([JSON.stringify([String.raw`["Troms\u00f8"]`])]), "match"],
    ["\n", String.raw`["\"q\"","C:\\new"]`, "miss"],
    ["è", String.raw`"\\u00e8"`, "miss"],
    ["😀", String.raw`["\ud83d\ude00"]`, "match"],
    ["\ufffd", String.raw`["\ud83d"]`, "match"],
  ])("%s in %s is a %s", (needle, text, verdict) => {
    expect(judge(contains(needle), [text])).toBe(verdict);
  });
});

describe("Regex", () => {
  test.each([
    ["^OAK$", "oak\n", "match"],
    ["oak\\z", "oak\n", "miss"],
    ["(?-i)OAK", "oak", "miss"],
    ["a.b", "a\rb", "match"],
    ["a.b", "a\nb", "miss"],
    ["\\s", "\u00a0", "miss"],
    ["[\\S]", "\u00a0", "match"],
    ['{"a":\\d{2}}', '{"a":12}', "match"],
    ["[]x]\\-\\@", "]-@", "match"],
    ["\\x{1F600}\\xe8", "😀È", "match"],
    ["^\\W$", "\u212a", "unsure"],
  ])("%s in %j is a %s", (pattern, text, verdict) => {
    expect(judge(regex(pattern)!, [text])).toBe(verdict);
  });

  test.each(
    String.raw`a++ (?>a) a(?-i)b (?s). (*UCP)\w (a)?\1 [[:alpha:]] \p{Lu} \h \v \Qa\E \u0041 a{,2} [] [^] [a ( \x4`
      .split(" ")
      .concat("a\\"),
  )("%s is left to the server", (pattern) => expect(regex(pattern)).toBeUndefined());

  test("a document that is only a string also reads without its quotes", () => {
    const verdictAs = (valueSerde: string) =>
      judge(regex("^oak$")!, partsOf(rowOf({ value: '"oak"', valueSerde }), false));
    expect([verdictAs("msgpack"), verdictAs("string")]).toEqual(["match", "miss"]);
  });
});

test("a tombstone has only its key and headers to search", () => {
  const row = rowOf({
    key: "k",
    headers: [
      { name: "a", value: null },
      { name: "b", value: "c" },
    ],
  });
  expect(partsOf(row, false)).toEqual([]);
  expect(partsOf(row, true)).toEqual(["k", "a", "b", "c"]);
});

test("a miss proves nothing where the server searches other text than is shown", () => {
  const avro = rowOf({ value: "{}", valueSerde: "registry" });
  expect(holdsAll(avro, false, {})).toBe(true);
  expect(holdsAll(avro, false, { avroNulls: "hide" })).toBe(false);
  expect(holdsAll(avro, false, { avroUnions: "short" })).toBe(false);
  expect(holdsAll(rowOf({ value: "{}" }), false, { avroNulls: "hide" })).toBe(true);
  expect(holdsAll(rowOf({ value: "a", cut: ["value"] }), false, {})).toBe(false);
  const raw = rowOf({ key: String.raw`1: "\303\250"`, keySerde: "protobuf-raw" });
  expect([holdsAll(raw, false, {}), holdsAll(raw, true, {})]).toEqual([true, false]);
});

test("highlights cover escapes as they are stored, and skip empty matches", () => {
  const text = String.raw`["\n😀","cr\u00e8me","Crème"]`;
  expect(highlights(contains("crème"), text).map((span) => text.slice(...span))).toEqual([
    String.raw`cr\u00e8me`,
    "Crème",
  ]);
  const nested = String.raw`["\n","[\"Troms\\u00f8\"]"]`;
  expect(highlights(contains("Tromsø"), nested).map((span) => nested.slice(...span))).toEqual([
    String.raw`Troms\\u00f8`,
  ]);
  expect(highlights(regex("b*")!, "abba")).toEqual([[1, 3]]);
});

describe("a whole word", () => {
  const query = (text: string) =>
    ({ mode: "contains", text, anywhere: false, word: true }) as const;
  const word = (text: string) => compile(query(text))!;

  test.each([
    ["ord-7", "ORD-7", "match"],
    ["ord-7", '{"id":"ord-7"}', "match"],
    ["ord-7", "ord-7-b", "match"],
    ["ord-7", "ord-77", "miss"],
    ["ord-7", "word-7", "miss"],
    ["ord-7", "ord-7_", "miss"],
    ["ord-7", "ord-77 ord-7", "match"],
    ["a a", "aa a a", "match"],
    ["-7", "ord-7", "miss"],
    ["troms", "Tromsø", "miss"],
    ["cafe", "cafe\u0301", "miss"],
    ["a", "𐐀a", "miss"],
    ["a", "a٣", "miss"],
    ["a", "😀a²", "match"],
    ["b", String.raw`["a\nb"]`, "match"],
    ["crème", String.raw`["cr\u00e8mes"]`, "miss"],
  ])("%s in %s is a %s", (needle, text, verdict) => {
    expect(judge(word(needle), [text])).toBe(verdict);
  });

  test("is highlighted only where it is whole", () => {
    expect(highlights(word("ab"), "abc AB cab")).toEqual([[4, 6]]);
  });

  test("narrows the rows of a search that was not for one", () => {
    const read = (word?: boolean) =>
      ({ search: { filter: { mode: "contains", text: "a", word } } }) as Read;
    expect([read(), read(true)].map((each) => narrows(query("a"), each))).toEqual([true, false]);
  });
});
