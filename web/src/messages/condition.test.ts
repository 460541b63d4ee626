import { expect, test } from "vitest";
import { type Condition, gapIn, operandFor, spell, unspell, unspellAll } from "./condition";

const row = (
  scope: Condition["scope"],
  selector: string,
  operator: Condition["operator"],
  operand = "",
): Condition => ({ scope, selector, operator, operand });

test.each([
  ["$.a >= 3", row("value", "$.a", ">=", "3")],
  ["value:a.b != x y", row("value", "a.b", "!=", "x y")],
  ["value missing", row("value", "", "missing")],
  ["key:$.id = =>3", row("key", "$.id", "=", "=>3")],
  ["key contains exists", row("key", "", "contains", "exists")],
  ["$[?(@.a == ']= ')] exists", row("value", "$[?(@.a == ']= ')]", "exists")],
  ["header:trace-id exists", row("header", "trace-id", "exists")],
  ['header:" a=b " = ""', row("header", " a=b ", "=", '""')],
  [`header:'"a\\' matches (`, row("header", '"a\\', "matches", "(")],
  ["$.a = x\u00a0", row("value", "$.a", "=", "x\u00a0")],
])("%s is spelt and read back", (text, condition) => {
  expect(gapIn(condition)).toBeUndefined();
  expect(spell(condition)).toBe(text);
  expect(unspell(text)).toEqual(condition);
});

test("the server's other spellings are read", () => {
  expect(unspell(" $.a==3 ")).toEqual(row("value", "$.a", "=", "3"));
  expect(unspell('key contains"a"')).toEqual(row("key", "", "contains", '"a"'));
});

test.each(["", "$.a", "a = 1", "keys = 1", "key id = 1", "$.a =~ x", "$.a => 3", "$.a exists 1"])(
  "%j, which the server refuses, is not turned into something that it takes",
  (text) => expect(unspell(text)).toBeUndefined(),
);

test.each([
  [row("header", "", "exists"), "name the header"],
  [row("header", `'"`, "exists"), "both kinds of quote"],
  [row("value", "$.a", "="), "enter something"],
  [row("value", "$.a", "contains", " "), "enter something"],
  [row("value", "$.a = 1", "exists"), "operator in it"],
  [row("value", "$.a[", "=", "] = 1"), "bracket left open"],
])("%j blocks the read", (condition, gap) => expect(gapIn(condition)).toContain(gap));

test.each([
  ["salt and pepper", '"salt and pepper"'],
  ["a||b", '"a||b"'],
  ['say "it\'s" OR go', '"say ""it\'s"" OR go"'],
  ['{"t":"a and b"}', `'{"t":"a and b"}'`],
  ["'salt and pepper'", "'salt and pepper'"],
  ["sand orb", "sand orb"],
  ["&amp;", '"&amp;"'],
  ["null", "null"],
  ["EUR and $.n > 50", "EUR and $.n > 50"],
  ["EUR or n > 50", "EUR or n > 50"],
  ["'a' && $.b = 'c'", "'a' && $.b = 'c'"],
])("the typed value %s is sent as %s", (typed, sent) => {
  expect(spell(row("value", "$.a", "!=", typed))).toBe(`$.a != ${sent}`);
});

test("a record's text is never taken for a second condition", () => {
  for (const text of ["EUR and $.n > 50", "1, key = 2", "Portland OR", "null", "NULL", "a;"]) {
    expect(spell(row("key", "", "=", operandFor(text)))).toBe(`key = "${text}"`);
  }
});

test("joined conditions become rows that mean the same", () => {
  expect(unspellAll("$.a exists AND key missing&&$.b = 1 and $.c = 2")).toEqual([
    row("value", "$.a", "exists"),
    row("key", "", "missing"),
    row("value", "$.b", "=", "1 and $.c = 2"),
  ]);
  expect(unspellAll("$.a exists or $.b exists")).toBeUndefined();
  expect(unspellAll("$.a exists and b")).toBeUndefined();
});

test("an operand is quoted when it would not stand for itself", () => {
  expect(["a b", "", " a", "'a'", '"'].map(operandFor)).toEqual([
    "a b",
    '""',
    '" a"',
    `"'a'"`,
    '"',
  ]);
});
