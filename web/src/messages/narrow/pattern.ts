// The server's patterns are PCRE2's. Only the syntax that is known to mean the same here is translated.

/** The filter box, in a mode that searches text. */
export interface Query {
  mode: "contains" | "regex";
  text: string;
  anywhere: boolean;
  /** Only with Contains. */
  word: boolean;
}

export interface Pattern {
  expression: RegExp;
  /** A text that holds one of these may match on the server, though it does not here. */
  doubtful?: RegExp;
}

const endOfText = String.raw`(?=\n?$)`;
/** As `is_word_character` in src/base/text/fold.cpp. */
const inWord = String.raw`[\p{L}\p{M}\p{Nd}_]`;
const spaces = String.raw` \t-\r`;
const escape = String.raw`\\x\{[\da-fA-F]+\}|\\x[\da-fA-F]{2}|\\.?`;
const tokens = new RegExp(
  String.raw`${escape}|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?(?:[:=!]|<[=!]|<\w+>)?|\{[\d\s,]*\}|.`,
  "gsu",
);
const members = new RegExp(`${escape}|.`, "gsu");

const respelled = new Map([
  [".", String.raw`[^\n]`],
  ["$", endOfText],
  ["\\Z", endOfText],
  ["\\z", "$"],
  ["\\A", "^"],
  ["\\s", `[${spaces}]`],
  ["\\S", `[^${spaces}]`],
  ["\\b", "\\b"],
  ["\\B", "\\B"],
  ["{", "\\{"],
  ["}", "\\}"],
  ["]", "\\]"],
]);
const respelledInClass = new Map([
  ["\\s", spaces],
  ["\\S", String.raw`\0-\x08\x0e-\x1f!-\u{10ffff}`],
  ["]", "\\]"],
]);

function literal(text: string): string {
  return text.replace(/[^\p{L}\d]/gu, (each) => `\\u{${each.codePointAt(0)!.toString(16)}}`);
}

function unreadable(): never {
  throw new SyntaxError("this has no sure translation");
}

function translateEscape(token: string): string {
  if (/^\\[dDwWnrtf]$/.test(token)) return token;
  if (/^\\x./.test(token)) return `\\u{${token.slice(2).replace(/[{}]/g, "")}}`;
  return /^\\[^a-zA-Z\d]$/u.test(token) ? literal(token.slice(1)) : unreadable();
}

function translateClass(token: string): string {
  const opening = token.startsWith("[^") ? "[^" : "[";
  // POSIX classes, and a `]` that is a member of a class with no end.
  if (/\[[:.=]/.test(token.slice(1)) || token === `${opening}]`) unreadable();
  const inside = token.slice(opening.length, -1);
  const translate = (member: string) =>
    respelledInClass.get(member) ?? (member.startsWith("\\") ? translateEscape(member) : member);
  return `${opening}${inside.replace(members, translate)}]`;
}

function translateToken(token: string): string {
  if (respelled.has(token)) return respelled.get(token)!;
  if (token.startsWith("\\")) return translateEscape(token);
  if (token === "[" || token === "(?") unreadable();
  if (token.startsWith("[")) return translateClass(token);
  return token === "{}" ? literal(token) : token;
}

/** The query as a JavaScript pattern. Nothing when the browser cannot be sure to read it as the server does. */
export function compile({ mode, text, word }: Query): Pattern | undefined {
  try {
    // With `iu`, JavaScript ignores case by Unicode simple folding, as the server does.
    if (mode === "contains") {
      const sought = literal(text.toWellFormed());
      return {
        expression: new RegExp(word ? `(?<!${inWord})${sought}(?!${inWord})` : sought, "giu"),
      };
    }
    const exactCase = text.startsWith("(?-i)");
    const source = text.replace(/^\(\?-?i\)/, "").replace(tokens, translateToken);
    return {
      expression: new RegExp(source, exactCase ? "gu" : "giu"),
      // Folding makes word characters of the long s and the Kelvin sign, in JavaScript alone.
      doubtful: !exactCase && /\\[wWbB]/.test(source) ? /[\u017f\u212a]/ : undefined,
    };
  } catch {
    return undefined;
  }
}
