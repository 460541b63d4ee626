import { expect, test } from "vitest";
import { actorOf, type Entry, summaryOf } from "./summary";

const entry = (members: Partial<Entry>): Entry => ({
  id: 1,
  time: "",
  user: null,
  via: null,
  address: null,
  action: "read",
  outcome: "done",
  topics: [],
  details: {},
  ...members,
});

test("a read says where, how much, and whether masks were passed", () => {
  const details = {
    matched: 0,
    scanned: 1200,
    skipped: 9000,
    filterMode: "regex",
    conditions: 0,
    masks: [],
    unmasked: true,
  };
  expect(summaryOf(entry({ cluster: "main", topics: ["a", "b"], details }))).toBe(
    "main / a, b · unmasked · 0 matched · 1,200 scanned · 9,000 skipped · regex filter",
  );
});

test("details that are unknown, or of another type, are passed over", () => {
  expect(summaryOf(entry({ reason: "forbidden", details: { later: 1, sent: "x", to: {} } }))).toBe(
    "forbidden",
  );
});

test("a command on the store is told from an unknown caller", () => {
  expect([actorOf(entry({ via: "cli" })), actorOf(entry({}))]).toEqual([
    "(command line)",
    "(unknown)",
  ]);
});
