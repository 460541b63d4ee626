import { spelled } from "../../lib/visible";
import type { Span } from "../narrow/match";

export type Kind = "plain" | "name" | "string" | "number" | "keyword" | "control";

/** A run of a line that is drawn alike. */
export interface Piece {
  text: string;
  kind: Kind;
  matched: boolean;
}

/** How much is shown before a match that would otherwise be out of sight. */
const mostLead = 20;
/** JSON's tokens. A string may lack its closing quote, as a preview may stop anywhere. */
const jsonTokens = /("(?:[^"\\]|\\.)*"?)(\s*:)?|(-?\d[\d.eE+-]*)|(true|false|null)|\s+/gs;
const looksLikeJson = /^\s*(?:\{\s*["}]|\[\s*(?:["{[\]\d-]|true|false|null))/;
const unseen = /[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\ufeff]/u;
const signs: Record<string, string> = { "\n": "↵", "\t": "→" };

/** The kind of each character from `from` up to `to`. `gap` is white space between tokens. */
function kindsIn(text: string, from: number, to: number): (Kind | "gap")[] {
  const kinds = Array<Kind | "gap">(to - from).fill("plain");
  if (!looksLikeJson.test(text)) return kinds;
  for (const { 0: token, 1: quoted, 2: colon, 3: number, 4: word, index } of text.matchAll(
    jsonTokens,
  )) {
    if (index >= to) break;
    const kind = colon ? "name" : quoted ? "string" : number ? "number" : word ? "keyword" : "gap";
    kinds.fill(
      kind,
      Math.max(0, index - from),
      Math.max(0, index + (quoted ?? token).length - from),
    );
  }
  return kinds;
}

/** One line for a cell with room for about `room` characters. It starts late if that shows the first match. */
export function piecesOf(
  text: string,
  room: number,
  spans: readonly Span[] = [],
  coloured = true,
): Piece[] {
  const [start, end] = spans[0] ?? [0, 0];
  const lead = Math.min(mostLead, Math.max(0, Math.floor((room - (end - start)) / 3)));
  let from = end < room ? 0 : Math.max(0, start - lead);
  if (text.codePointAt(from - 1)! > 0xffff) from--;
  // Indentation takes no room, so more is taken than would fit.
  let to = Math.min(text.length, from + (text.includes("\n") ? 4 : 1) * (room + 8));
  if (text.codePointAt(to - 1)! > 0xffff) to++;

  const kinds = kindsIn(text, from, to);
  const pieces: Piece[] = [];
  const add = (more: string, kind: Kind, matched: boolean) => {
    const last = pieces.at(-1);
    if (last?.kind === kind && last.matched === matched) last.text += more;
    else pieces.push({ text: more, kind, matched });
  };
  if (from > 0) add("…", "plain", false);
  for (let at = from; at < to; at++) {
    const [character, kind] = [text[at]!, kinds[at - from]!];
    const matched = spans.some((span) => span[0] <= at && at < span[1]);
    if (kind === "gap") {
      if (kinds[at - from - 1] !== "gap") add(" ", "plain", matched);
    } else if (unseen.test(character))
      add(signs[character] ?? spelled(character), "control", matched);
    else add(character, coloured ? kind : "plain", matched);
  }
  if (to < text.length) add("…", "plain", false);
  return pieces;
}
