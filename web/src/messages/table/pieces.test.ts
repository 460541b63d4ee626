import { expect, test } from "vitest";
import type { Span } from "../narrow/match";
import { piecesOf } from "./pieces";

const lineOf = (text: string, room: number, spans?: Span[]) =>
  piecesOf(text, room, spans)
    .map((piece) => piece.text)
    .join("");

test("JSON is coloured and loses its indentation, even when it is cut short", () => {
  expect(
    piecesOf('{\n  "a": [1, true, "b  c', 80).map(({ kind, text }) => `${kind} ${text}`),
  ).toEqual([
    "plain { ",
    'name "a"',
    "plain : [",
    "number 1",
    "plain , ",
    "keyword true",
    "plain , ",
    'string "b  c',
  ]);
  expect(piecesOf("[warn] 12 true", 80)).toHaveLength(1);
});

test("a line starts late only when its first match would be out of sight", () => {
  const text = `${"a".repeat(500)}needle${"b".repeat(500)}`;
  expect(lineOf(text, 30, [[500, 506]])).toMatch(/^…a{8}needleb+…$/);
  expect(lineOf(text, 30, [[3, 5]])).toMatch(/^a+…$/);
});

test("no character is cut in half", () => {
  for (const room of [20, 21, 22, 23])
    expect(lineOf("😀".repeat(200), room, [[200, 202]]).isWellFormed()).toBe(true);
});

test("control characters are spelled out", () => {
  expect(lineOf("a\0\n\u202eb", 80)).toBe("a‹00›↵‹202E›b");
});
