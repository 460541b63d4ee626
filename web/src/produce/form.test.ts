import { expect, test } from "vitest";
import { blankForm, requestOf, type Writing } from "./form";

const writing: Writing = { serdes: [""], serde: "", subject: "", isUsual: false };
const request = (repeat: string) =>
  requestOf({ ...blankForm, repeat }, { key: writing, value: writing });

test("a record is repeated from 1 to 100,000 times", () => {
  expect(["1", "100,000"].map((typed) => request(typed).repeat)).toEqual([1, 100_000]);
  for (const typed of ["0", "100,001"])
    expect(() => request(typed)).toThrow(expect.objectContaining({ member: "repeat" }));
});
