import { expect, test } from "vitest";
import { commandOf, quoted } from "./command";

test.each([
  ["ord-77", "ord-77"],
  ["", "''"],
  ["a b", "'a b'"],
  ["it's", `'it'\\''s'`],
  ["$HOME `a` *", "'$HOME `a` *'"],
  ["~", "'~'"],
  ["=a", "'=a'"],
  ["a\nb", "'a\nb'"],
  ["a\tb", `'a'"$(printf '\\011')"'b'`],
])("%j is quoted as %s", (text, word) => {
  expect(quoted(text)).toBe(word);
});

const command = (search: Parameters<typeof commandOf>[2]) =>
  commandOf("http://s", "main", search)?.replace(" --server http://s --cluster main", "");

test("members become flags", () => {
  expect(
    command({
      topics: ["a"],
      partitions: [0, 2],
      toOffset: 0,
      newest: true,
      follow: false,
      conditions: ["$.a > 1"],
      from: "-1h",
    }),
  ).toBe("sluice read a --where '$.a > 1' --partition 0,2 --to-offset 0 --newest --from=-1h");
});

test("no text is taken for a flag or a file", () => {
  expect(command({ topics: ["-a"], filter: { mode: "script", text: "@b" } })).toBe(
    "sluice read --script ' @b' -- -a",
  );
});

test("each passed record has a flag of its own", () => {
  const pass = [3, 9].map((offset) => ({ topic: "a", partition: 1, offset }));
  expect(command({ topics: ["a"], pass })).toBe("sluice read a --pass a:1:3 --pass a:1:9");
});

test("a summary has a flag for each target and statistic", () => {
  expect(
    command({ topics: ["a"], latest: true, by: ["$.a", "time:1m"], stats: ["sum:$.n"], top: 3 }),
  ).toBe("sluice read a --by '$.a' --by time:1m --stat 'sum:$.n' --latest --top 3");
  expect(command({ topics: ["a"], fields: true })).toBe("sluice fields a");
});

test("there is no command for a NUL", () => {
  expect(command({ key: "a\0" })).toBeUndefined();
});

test("a whole word has a flag of its own", () => {
  const filter = { mode: "contains", text: "-a b", word: true, anywhere: true } as const;
  expect(command({ topics: ["a"], filter, noIndex: true })).toBe(
    "sluice read a --word='-a b' --anywhere --no-index",
  );
});
