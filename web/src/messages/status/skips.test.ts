import { expect, test } from "vitest";
import { added, noCounts } from "../counts";
import { searchedText, skippedClause } from "./skips";

test.each([
  [30, 0, "Searched 30 records", ""],
  [0, 5000, "The index ruled out 5,000 offsets", ", 5,000 offsets skipped by the index"],
  [2, 1, "Searched 2 records and the index ruled out 1 offset", ", 1 offset skipped by the index"],
])("%i scanned and %i skipped", (scanned, skipped, searched, clause) => {
  expect(searchedText({ scanned, skipped })).toBe(searched);
  expect(skippedClause({ scanned, skipped })).toBe(clause);
});

test("a continued read adds up what was skipped, and keeps what was said of the index", () => {
  const first = added(noCounts, { ...noCounts, skipped: 900, indexNote: "a", wordHint: true }, 0.9);
  expect(added(first, { ...noCounts, skipped: 50 }, 1)).toMatchObject({
    skipped: 950,
    indexNote: "a",
    wordHint: true,
    share: 1,
  });
});
