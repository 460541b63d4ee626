import { expect, test } from "vitest";
import { parsePartitions, spellPartitions } from "./partitionList";

test("a list is read in order, and spelt as ranges", () => {
  expect(parsePartitions("7, 0 4 - 6,5,", 8)).toEqual([0, 4, 5, 6, 7]);
  expect(spellPartitions([10, 0, 4, 5, 6])).toBe("0, 4-6, 10");
  expect(parsePartitions(" ", 8)).toEqual([]);
});

test.each(["8", "3-1", "1-", "-1", "a", "0-99999999999"])("%j is no list", (text) => {
  expect(parsePartitions(text, 8)).toBeUndefined();
});
