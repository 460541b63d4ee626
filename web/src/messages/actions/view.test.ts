import { expect, test } from "vitest";
import { omissionsOf, scalar, viewOf } from "./view";

test.each([
  ["null", "'null'"],
  [" a: #b ", "' a: #b '"],
  ['\\d+ "crème" 🙂', `'\\d+ "crème" 🙂'`],
  ['it\'s "\\"', String.raw`"it's \"\\\""`],
  ["a\n\tb\r", String.raw`"a\n\tb\u000D"`],
  ["\0\x7f\x85\xa0\u2028\u202e\ufeff", String.raw`"\u0000\u007F\u0085\u00A0\u2028\u202E\uFEFF"`],
  ["\u{e0041}", String.raw`"\U000E0041"`],
  ["${env:A} $${env:B} ${C} $& ${env:", "'$${env:A} $$${env:B} ${C} $& $${env:'"],
])("%j is written as %s", (text, written) => {
  expect(scalar(text)).toBe(written);
});

test("a view has the filter and the conditions, and no range", () => {
  const filter = { mode: "regex", text: "a+", anywhere: true } as const;
  expect(viewOf("007", { filter, conditions: ["$.a > 1", "key exists"], recent: 5 })).toBe(
    `- type: view
  topics: ['007']
  regex: 'a+'
  anywhere: true
  where:
    - '$.a > 1'
    - 'key exists'
`,
  );
});

test("either a filter or a condition is enough", () => {
  const start = "- type: view\n  topics: ['t']\n";
  expect(viewOf("t", { filter: { mode: "script", text: "a" } })).toBe(`${start}  script: 'a'\n`);
  expect(viewOf("t", { conditions: ["$.a = 1"] })).toBe(`${start}  where:\n    - '$.a = 1'\n`);
  expect(viewOf("t", { conditions: [], key: "k" })).toBeUndefined();
});

test("only what the search has is said to be left out", () => {
  expect(omissionsOf({ recent: 5, partitions: [] })).toEqual([]);
  expect(omissionsOf({ key: "k", partitions: [0], keySerde: "hex", valueSerde: "text" })).toEqual([
    expect.stringContaining("key search"),
    expect.stringContaining("partitions"),
    expect.stringContaining("hex for keys and text for values"),
  ]);
});

test("a view of whole words says so", () => {
  expect(viewOf("t", { filter: { mode: "contains", text: "a", word: true } })).toContain(
    "  contains: 'a'\n  word: true\n",
  );
});
