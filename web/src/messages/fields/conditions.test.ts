import { expect, test, vi } from "vitest";
import { gapIn, spell } from "../condition";
import { offersFor } from "./conditions";
import { isMasked, percent, profileOf } from "./profile";

vi.mock("../context", () => ({}));

/** A field of 10 records, whose commonest values have these JSON texts. */
function field(path: string, values: string[], more = {}) {
  const facts = { path, count: 10, records: 10, types: {}, distinct: values.length, ...more };
  const top = values.map((value) => `{"value":${value},"count":1}`);
  return profileOf(`${JSON.stringify(facts).slice(0, -1)},"top":[${top.join()}]}`);
}

const sometimes = { count: 9 };

test.each<[string, string[], object, string | undefined, string | undefined]>([
  ["$.a", ['"PAID"', '"NEW"'], {}, "$.a = PAID", "$.a != PAID"],
  ["$.a", ["9007199254740993"], {}, "$.a = 9007199254740993", "$.a != 9007199254740993"],
  ["$.a", ['"salt and pepper"'], {}, '$.a = "salt and pepper"', '$.a != "salt and pepper"'],
  ["$.a", ['""'], {}, '$.a = ""', '$.a != ""'],
  ["$.a.b", ['"x"'], sometimes, "$.a.b = x", '$.a[?(@.b == "x")] missing'],
  ["$.a", ["true"], { types: { null: 1 } }, "$.a = true", "$[?(@.a == true)] missing"],
  ["$.a", ['"x"'], { distinct: null }, "$.a = x", '$[?(@.a == "x")] missing'],
  ["$.a", ['"x"', '"X"'], {}, '$[?(@.a == "x")] exists', '$[?(@.a == "x")] missing'],
  ["$['a b']", ['"\\"])"'], sometimes, `$['a b'] = "])`, `$[?(@['a b'] == "\\"])")] missing`],
  ["$.a[*].b", ["1"], {}, "$.a[*].b = 1", "$.a[*][?(@.b == 1)] missing"],
  ["$.a[*]", ["1"], {}, "$.a[*] = 1", "$.a[?(@ == 1)] missing"],
  ["$.a[*]", ["null"], {}, undefined, undefined],
  ["$.a", ["null"], { types: { null: 1 } }, "$.a missing", "$.a exists"],
  ["$.a", ["null"], sometimes, "$[?(@.a == null)] exists", "$[?(@.a == null)] missing"],
  ["key:$.id", ["1"], sometimes, "key:$.id = 1", "key:$[?(@.id == 1)] missing"],
  ["header:'a b'", ['"x"'], {}, 'header:"a b" = x', 'header:"a b" != x'],
  ["key", ['"0xff01"'], {}, undefined, undefined],
  ["key", ['"0x41"'], {}, "key = 0x41", "key != 0x41"],
  ["value", [`"${"x".repeat(301)}"`], {}, `value contains ${"x".repeat(300)}`, undefined],
])("%s with %j and %j", (path, values, more, only, without) => {
  const profile = field(path, values, more);
  const offers = offersFor(profile, profile.top[0].value);
  const conditions = [offers.only, offers.without];
  expect(conditions.map((each) => each && spell(each))).toEqual([only, without]);
  expect(conditions.map((each) => each && gapIn(each))).toEqual([undefined, undefined]);
  expect(offers.dropsAbsent).toBe(false);
});

test.each(["header:lane", "key"])("excluding a %s says that it drops records with none", (path) => {
  const profile = field(path, ['"x"'], sometimes);
  const { without, dropsAbsent } = offersFor(profile, profile.top[0].value);
  expect([spell(without), dropsAbsent]).toEqual([`${path} != x`, true]);
});

test("a null header cannot be told from one that is absent, and excluding it says so", () => {
  const profile = field("header:a", ["null"], sometimes);
  const { only, without, dropsAbsent } = offersFor(profile, profile.top[0].value);
  expect([only, spell(without), dropsAbsent]).toEqual([undefined, "header:a exists", true]);
});

test("a field is masked when a mask names it or has starred it", () => {
  const masks = [{ name: "pii", key: true, value: ["$.Pin", "$..mail"], headers: ["auth"] }];
  const masked = (path: string, value = '"h4sh"') => isMasked(field(path, [value]), masks);
  expect(["$.pin", "key", "header:auth"].map((path) => masked(path))).toEqual([true, true, true]);
  expect([masked("$.a.mail", '"***"'), masked("$.status")]).toEqual([true, false]);
  expect(isMasked(field("$.stars", ['"***"']), [])).toBe(false);
});

test("a share is never rounded to none or to all", () => {
  expect([1, 500, 999, 1000].map((count) => percent(count, 1000))).toEqual([
    "<1%",
    "50%",
    ">99%",
    "100%",
  ]);
});
