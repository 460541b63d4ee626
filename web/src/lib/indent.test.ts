import { expect, test } from "vitest";
import { indentJson } from "./indent";

test("lays JSON out as JSON.stringify does", () => {
  const value = { a: [1, { b: null }, [], {}], 'q"{,: [ ]\\': "x, y" };
  const laidOut = JSON.stringify(value, null, 2);
  expect(indentJson(JSON.stringify(value))).toBe(laidOut);
  expect(indentJson(JSON.stringify(value, null, "\t").replace("{}", "{ }"))).toBe(laidOut);
});

test("keeps digits and escapes", () => {
  expect(indentJson('[9007199254740993,1.50e+3,"\\u00e8"]')).toBe(
    '[\n  9007199254740993,\n  1.50e+3,\n  "\\u00e8"\n]',
  );
});

test("leaves other text alone", () => {
  expect(indentJson("message A { int32 n = 1; }")).toBe("message A { int32 n = 1; }");
});
