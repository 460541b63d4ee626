import { expect, test } from "vitest";
import { fragmentOf, type Linked, linkTo, parseFragment } from "./link";

const linked: Linked = {
  search: { recent: 5, filter: { mode: "regex", text: "a+b &c=#%é\n" }, conditions: ["$.a = 1"] },
  columns: ["$.a", "$['b&c']"],
  record: { partition: 2, offset: 0 },
  summary: { by: ["$['b&c']", "time:1m"], stats: ["sum:$.a"], top: 3 },
};

test("a link holds everything in its fragment, and gives it back", () => {
  const url = new URL(linkTo("main", "orders", linked), "http://localhost");
  expect(url.pathname + url.search).toBe("/c/main/topics/orders");
  expect(parseFragment(url.hash)).toEqual({ ...linked, damaged: false });
});

test("no fragment is no search", () => {
  expect(fragmentOf({})).toBe("");
  expect(parseFragment("")).toEqual({ columns: [], damaged: false });
});

test.each(["0", "1.5", "many", "10001"])("a summary of the top %s is damaged", (top) => {
  expect(parseFragment(`#by=key&top=${top}`)).toMatchObject({ summary: undefined, damaged: true });
});

test.each([
  '{"recent":',
  '{"by":"key"}',
  "[]",
  "null",
  '{"limit":"5"}',
  '{"conditions":[1]}',
  '{"pass":[null]}',
  '{"filter":{"mode":"sql","text":""}}',
])("the search %s is damaged", (search) => {
  expect(parseFragment(`#${new URLSearchParams({ search })}`)).toMatchObject({
    search: undefined,
    damaged: true,
  });
});
