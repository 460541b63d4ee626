// Text matching for the web worker. It mirrors src/engine/filter/predicate_evaluator.cpp.

import type { Pattern } from "./pattern";

/** A text to search. A `quoted` one is a document that is only a string, so it also reads without its quotes. */
export type Part = string | { quoted: string };

export type Verdict = "match" | "miss" | "unsure";

/** The start of a match, and its end. */
export type Span = [number, number];

const mostSpans = 40;
const escapes = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
/** A quote, and all up to the next that is not escaped. */
const afterQuote = /"(?:[^"\\]+|\\["\\]?)*/g;

/** Each escape becomes one UTF-16 unit. */
function unescaped(text: string): string {
  return text.replace(escapes, (escape) => JSON.parse(`"${escape}"`) as string).toWellFormed();
}

/** A text with some levels of escapes decoded, and for each place in it the place that it came from. */
interface Reading {
  text: string;
  origins: number[];
}

/** Each level of decoding in turn, as `Unescaper` in src/engine/filter/escapes.cpp gives them. */
function* readingsOf(stored: string, { withOrigins = false } = {}): Generator<Reading> {
  if (!stored.includes("\\")) return;
  // The odd pieces may have strings in them. Joined, the pieces are the last reading.
  let pieces = ["", stored];
  let origins = withOrigins ? Array.from({ length: stored.length + 1 }, (_, at) => at) : [];
  for (let length = stored.length; ;) {
    const next = [""];
    const skipped = new Set<number>();
    let start = 0;
    for (const [index, piece] of pieces.entries()) {
      const quote = index % 2 === 1 ? piece.indexOf('"') : -1;
      next[next.length - 1] += quote < 0 ? piece : piece.slice(0, quote);
      const offset = start + quote;
      for (const found of quote < 0 ? [] : piece.slice(quote).matchAll(afterQuote)) {
        next[next.length - 1] += '"';
        next.push(unescaped(found[0].slice(1)), "");
        for (const escape of withOrigins ? found[0].matchAll(escapes) : []) {
          for (let at = 1; at < escape[0].length; at++)
            skipped.add(offset + found.index + escape.index + at);
        }
      }
      start += piece.length;
    }
    const text = next.join("");
    if (text.length === length) return;
    origins = origins.filter((_, at) => !skipped.has(at));
    [pieces, length] = [next, text.length];
    yield { text, origins };
  }
}

function judgeText({ expression, doubtful }: Pattern, text: string): Verdict {
  if (text.search(expression) >= 0) return "match";
  return doubtful?.test(text) ? "unsure" : "miss";
}

export function judge(pattern: Pattern, parts: Part[]): Verdict {
  let verdict: Verdict = "miss";
  const settles = (reading: string) => {
    const found = judgeText(pattern, reading);
    if (found !== "miss") verdict = found;
    return found === "match";
  };
  const isIn = (text: string) =>
    settles(text) || Array.from(readingsOf(text)).some((reading) => settles(reading.text));
  for (const part of parts) {
    const text = typeof part === "string" ? part : part.quoted;
    if (isIn(text) || (typeof part !== "string" && isIn(unescaped(text.trimEnd().slice(1, -1)))))
      break;
  }
  return verdict;
}

function spansOf(expression: RegExp, text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: found, index } of text.matchAll(expression)) {
    if (found !== "" && spans.push([index, index + found.length]) === mostSpans) break;
  }
  return spans;
}

/** Where the text matches, by start. A match of decoded escapes covers them as they are stored. */
export function highlights({ expression }: Pattern, text: string): Span[] {
  const spans = new Map(spansOf(expression, text));
  for (const reading of readingsOf(text, { withOrigins: true })) {
    for (const [start, end] of spansOf(expression, reading.text))
      spans.set(reading.origins[start]!, reading.origins[end]!);
  }
  return [...spans].sort(([a], [b]) => a - b);
}
