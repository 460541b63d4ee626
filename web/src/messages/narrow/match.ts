// What the worker does. It follows src/filter/judge.cpp.

import type { Pattern } from "./pattern";

/** A text to search. A `quoted` one is a document that is only a string, so it also reads without its quotes. */
export type Part = string | { quoted: string };

export type Verdict = "match" | "miss" | "unsure";

/** The start of a match, and its end. */
export type Span = [number, number];

const mostSpans = 40;
const escapes = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;

/** Each escape becomes one UTF-16 unit. */
function unescaped(text: string): string {
  return text.replace(escapes, (escape) => JSON.parse(`"${escape}"`) as string).toWellFormed();
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text.replace(/^\ufeff/, ""));
    return true;
  } catch {
    return false;
  }
}

function judgeText({ expression, doubtful }: Pattern, text: string): Verdict {
  if (text.search(expression) >= 0) return "match";
  return doubtful?.test(text) ? "unsure" : "miss";
}

export function judge(pattern: Pattern, parts: Part[]): Verdict {
  let verdict: Verdict = "miss";
  // Parsing comes last, as most readings miss.
  const settles = (reading: string, ofJson?: string) => {
    const found = judgeText(pattern, reading);
    if (found !== "miss" && (ofJson === undefined || isJson(ofJson))) verdict = found;
    return verdict === "match";
  };
  for (const part of parts) {
    const text = typeof part === "string" ? part : part.quoted;
    if (settles(text) || (text.includes("\\") && settles(unescaped(text), text))) break;
    if (typeof part !== "string" && settles(unescaped(text.trimEnd().slice(1, -1)), text)) break;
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

/** For each place in `unescaped(text)`, and for its end, the place in `text`. */
function originsIn(text: string): number[] {
  const units = text.matchAll(new RegExp(`${escapes.source}|.`, "gs"));
  return [...Array.from(units, ({ index }) => index), text.length];
}

/** Where the text matches, by start. A match of decoded escapes covers them as they are stored. */
export function highlights({ expression }: Pattern, text: string): Span[] {
  const stored = spansOf(expression, text);
  const decoded = text.includes("\\") ? spansOf(expression, unescaped(text)) : [];
  if (decoded.length === 0 || !isJson(text)) return stored;
  const origins = originsIn(text);
  const moved = decoded.map(([start, end]): Span => [origins[start]!, origins[end]!]);
  return [...new Map([...stored, ...moved])].sort(([a], [b]) => a - b);
}
