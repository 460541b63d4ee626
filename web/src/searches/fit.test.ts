import { expect, test } from "vitest";
import type { Search } from "../messages/draft";
import { unheldIn } from "./fit";

test.each<[Search, string[]]>([
  [{}, []],
  [
    { recent: 50, filter: { mode: "regex", text: "a+", anywhere: true }, conditions: ["$.a>1"] },
    [],
  ],
  [{ from: "-2h", to: 1760000000119, limit: 5, partitions: [1], isolation: "uncommitted" }, []],
  [{ offset: 0, follow: true, newest: false, avroNulls: "show" }, []],
  [{ latest: true, by: ["key"], stats: ["sum:$.a"], top: 5 }, []],
  [{ filter: { mode: "contains", text: "a", word: true }, noIndex: true }, []],
  [{ filter: { mode: "regex", text: "a", word: false }, noIndex: false }, []],
  [{ filter: { mode: "regex", text: "a", word: true } }, ["filter"]],
  [{ by: ["key"], limit: 5 }, ["by"]],
  [{ latest: true, follow: true }, ["latest"]],
  [{ fields: true, sort: "time" }, ["fields", "sort"]],
  [{ topics: ["a", "b"] }, ["topics"]],
  [{ topics: ["a.*"] }, ["topics"]],
  [{ newest: true, from: "-1h" }, ["newest"]],
  [{ to: "now", toOffset: 9 }, ["toOffset"]],
  [{ follow: true, limit: 3 }, ["limit"]],
  [{ recent: 1_000_000 }, ["recent"]],
  [{ key: "", lateness: "1m", maxScan: 5 }, ["key", "lateness", "maxScan"]],
  [{ filter: { mode: "contains", text: "" } }, ["filter"]],
])("the toolbar, given %j, cannot hold %j", (search, unheld) => {
  expect(unheldIn({ topics: ["a"], ...search }, "Europe/Oslo")).toEqual(unheld);
});
