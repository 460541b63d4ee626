import { expect, test } from "vitest";
import {
  type Draft,
  draftOf,
  filterOf,
  isFiltered,
  type Search,
  searchOf,
  usualDraft,
} from "./draft";

const zone = "Europe/Oslo";
const search = (change: Partial<Draft>) => searchOf({ ...usualDraft, ...change }, zone);

test.each<[Partial<Draft>, Search]>([
  [{}, { recent: 200 }],
  [
    { start: "newest", limit: "5" },
    { newest: true, limit: 5 },
  ],
  [
    { start: "beginning", stop: "offset", stopAt: "0" },
    { limit: 200, toOffset: 0 },
  ],
  [
    { start: "beginning", stop: "follow" },
    { offset: 0, follow: true },
  ],
  [{ start: "now", stop: "follow" }, { follow: true }],
  [
    { start: "offset", startAt: "7" },
    { offset: 7, limit: 200 },
  ],
  [
    { start: "group", startAt: "a b" },
    { fromGroup: "a b", limit: 200 },
  ],
  [
    { start: "time", startAt: "2025-01-01 01:00:00", stop: "time", stopAt: "-5m" },
    { from: Date.UTC(2025, 0), to: "-5m", limit: 200 },
  ],
  [
    { mode: "script", script: "return 1" },
    { newest: true, limit: 200, filter: { mode: "script", text: "return 1" } },
  ],
  [
    { text: "ord-7", word: true, noIndex: true },
    {
      newest: true,
      limit: 200,
      filter: { mode: "contains", text: "ord-7", word: true },
      noIndex: true,
    },
  ],
  [
    { start: "recent", text: " ", anywhere: true },
    { recent: 200, filter: { mode: "contains", text: " ", anywhere: true } },
  ],
  [
    { partitions: [1], key: "k", keySerde: "hex", valueSerde: "int32", uncommitted: true },
    {
      newest: true,
      limit: 200,
      partitions: [1],
      key: "k",
      keySerde: "hex",
      valueSerde: "int32",
      isolation: "uncommitted",
    },
  ],
])("%j is sent and read back", (change, sent) => {
  expect(search(change)).toEqual(sent);
  expect(draftOf(sent, zone)).toEqual({ ...usualDraft, ...change });
});

test.each<[Partial<Draft>, string]>([
  [{ limit: "0" }, "limit"],
  [{ limit: "100001" }, "limit"],
  [{ limit: "1,5" }, "limit"],
  [{ start: "offset", startAt: "9007199254740993" }, "offset"],
  [{ start: "time", startAt: " " }, "from"],
  [{ start: "time", startAt: "2025-01-02", stop: "time", stopAt: "2025-01-01" }, "to"],
  [{ start: "group" }, "fromGroup"],
  [{ stop: "offset", stopAt: "-1" }, "toOffset"],
  [
    { conditions: draftOf({ conditions: ["$.a exists", "$.a =~ x"] }, zone).conditions },
    "conditions[1]",
  ],
])("%j is refused", (change, member) => {
  expect(() => search(change)).toThrow(expect.objectContaining({ member }));
});

test("a limit may have separators, and does not matter while following", () => {
  expect(search({ limit: " 10,000 " })).toEqual({ recent: 10_000 });
  expect(search({ limit: "", start: "now", stop: "follow" })).toEqual({ follow: true });
});

test("a limit is at most 100,000", () => {
  expect(search({ limit: "100000" })).toEqual({ recent: 100_000 });
  expect(() => search({ limit: "100001" })).toThrow(expect.objectContaining({ member: "limit" }));
});

test("any filter searches the whole topic, unless a start was chosen", () => {
  const { conditions } = draftOf({ conditions: ["$.a exists"] }, zone);
  for (const filter of [{ text: "a" }, { key: "k" }, { conditions }]) {
    expect(search(filter)).toMatchObject({ newest: true, limit: 200 });
    expect(search({ ...filter, start: "recent" })).toMatchObject({ recent: 200 });
  }
});

test("a link's conditions keep their meaning, joined or not", () => {
  const conditions = ["$.a exists and $.b = 1", "$.c = salt and pepper"];
  expect(searchOf(draftOf({ conditions }, zone), zone).conditions).toEqual([
    "$.a exists",
    "$.b = 1",
    '$.c = "salt and pepper"',
  ]);
});

test("only what the mode shows is a filter", () => {
  expect(filterOf({ ...usualDraft, mode: "script", text: "a", script: "\n" })).toBeUndefined();
  expect(filterOf({ ...usualDraft, mode: "jsonpath", text: "a", anywhere: true })).toEqual({
    mode: "jsonpath",
    text: "a",
  });
  expect(filterOf({ ...usualDraft, mode: "regex", text: "a", word: true })).toEqual({
    mode: "regex",
    text: "a",
  });
  expect(filterOf({ ...usualDraft, word: true })).toBeUndefined();
  expect([search({}), search({ key: "k" })].map(isFiltered)).toEqual([false, true]);
});
