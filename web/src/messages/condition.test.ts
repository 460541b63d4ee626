import { expect, test } from "vitest";
import { type Condition, gapIn, operandFor, spell, unspell } from "./condition";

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

test("an operand is quoted when it would not stand for itself", () => {
  expect(["a b", "", " a", "'a'", '"'].map(operandFor)).toEqual([
    "a b",
    '""',
    '" a"',
    `"'a'"`,
    '"',
  ]);
});
