import { clipped, visible } from "../../lib/visible";
import { sharedEnds } from "./difference";

const mostContext = 60;
const mostChanged = 2000;

const wordCharacter = /[\p{L}\p{N}\p{M}\p{Cs}]/u;
const longestWord = 24;

/**
 * `text` in three pieces for display: before, within and after where it differs from `other`. The
 * middle one is whole words, and the others are cut so that a long text cannot hide it.
 */
export function excerptOf(text: string, other: string): [string, string, string] {
  const [head, tail] = sharedEnds(text, other);
  let [from, to] = [head, text.length - tail];
  const inWord = (at: number) => wordCharacter.test(text.charAt(at));
  while (head - from < longestWord && inWord(from - 1)) from--;
  while (to - (text.length - tail) < longestWord && inWord(to)) to++;
  // Never between the halves of a character.
  if (text.codePointAt(from - 1)! > 0xffff) from--;
  if (text.codePointAt(to - 1)! > 0xffff) to++;

  const start = Math.max(0, from - mostContext);
  return [
    (start > 0 ? "…" : "") + visible(text.slice(start, from).toWellFormed()),
    clipped(text.slice(from, to), mostChanged),
    to - from > mostChanged ? "" : clipped(text.slice(to), mostContext),
  ];
}
