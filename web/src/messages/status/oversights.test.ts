import { expect, test } from "vitest";
import type { Draft, Search } from "../draft";
import { oversightsOf } from "./oversights";

const contains = (text: string, anywhere = true): Search => ({
  filter: { mode: "contains", text, anywhere },
});

test.each<[Search, Partial<Draft>[]]>([
  [contains("a b"), []],
  [contains(" "), []],
  [contains("a", false), [{ anywhere: true }]],
  [contains("a ", false), [{ text: "a" }, { anywhere: true }]],
  [contains("\u200b\ta b\u00a0"), [{ text: "a b" }]],
  [{ filter: { mode: "regex", text: "a+ " } }, [{ text: "a+" }, { anywhere: true }]],
  [{ filter: { mode: "script", text: "return true\n" } }, []],
  [{ filter: { mode: "contains", text: "a", anywhere: true, word: true } }, [{ word: false }]],
  [{ key: "k " }, [{ key: "k" }]],
  [{ conditions: ["$.a = 1"] }, []],
])("%j, with no match, is offered %j", (search, changes) => {
  expect(oversightsOf(search).map(({ change }) => change)).toEqual(changes);
});
