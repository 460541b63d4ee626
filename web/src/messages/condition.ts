export type Scope = "value" | "key" | "header";

export const operators = [
  "=",
  "!=",
  "contains",
  "matches",
  ">",
  ">=",
  "<",
  "<=",
  "exists",
  "missing",
] as const;
export type Operator = (typeof operators)[number];

/** A row of the conditions builder, which may be half filled. */
export interface Condition {
  scope: Scope;
  /** A path, which may be empty, or a header's name. */
  selector: string;
  operator: Operator;
  /** As typed. `""`, with its quotes, stands for empty text. */
  operand: string;
}

export function compares(operator: Operator): boolean {
  return operator !== "exists" && operator !== "missing";
}

/** Trims as the server does, which keeps a no-break space. */
const trimmed = (text: string) => text.replace(/^[ \t-\r]+|[ \t-\r]+$/g, "");

/** What a half-filled row lacks, or why the server would take it for another. */
export function gapIn(condition: Condition): string | undefined {
  const { scope, selector, operator, operand } = condition;
  if (scope === "header" && selector === "") return "name the header";
  if (scope === "header" && selector.includes('"') && selector.includes("'"))
    return "a header's name cannot have both kinds of quote";
  if (compares(operator) && trimmed(operand) === "") return "enter something to compare against";
  if (scope === "header") return undefined;
  // `$.a = 1`, then `exists`, would compare `$.a` with "1 exists".
  const { selector: path = trimmed(selector) } = unspell(spell(condition)) ?? {};
  return path === trimmed(selector)
    ? undefined
    : "the path has an operator in it, or a bracket left open";
}

const isQuoted = (text: string) => /^(["']).*\1$/s.test(text);

// The patterns below mirror the parser in src/engine/filter/condition.cpp.
const joiner = /&&|\|\||[ \t\r\n](?:and|or)(?![^ \t\r\n$(!])/i;
const quotedToItsEnd = /^(?:"(?:[^"]|"")*"|'(?:[^']|'')*')$/;
const anOperator = /[=<>]|\s(?:contains|matches|exists|missing)\b/;
const refusedBare = /^null$|;$/i;
const aTarget = /[ \t\r\n&|,;(](?:\$[.[]|key|value|header:)/;

/** Whether an operator comes after the first `start` in `text`. */
function hasOperatorAfter(start: RegExp, text: string): boolean {
  const at = text.search(start);
  return at >= 0 && anOperator.test(text.slice(at));
}

function quoted(text: string): string {
  const quote = text.includes('"') && !text.includes("'") ? "'" : '"';
  return quote + text.replaceAll(quote, quote + quote) + quote;
}

/** The operand that compares with exactly `text`. */
export function operandFor(text: string): string {
  const isPlain = text !== "" && text === text.trim() && !isQuoted(text) && !refusedBare.test(text);
  return isPlain && !joiner.test(text) && !hasOperatorAfter(aTarget, text) ? text : quoted(text);
}

/**
 * A row's `salt and pepper` or `&amp;` is a value, so it gets quotes. Its `EUR and $.n > 50` goes on to another
 * condition, which the server takes or refuses as it does for `--where`.
 */
function spellOperand(operand: string): string {
  const typed = trimmed(operand);
  const needsQuotes = joiner.test(typed) || typed.endsWith(";");
  if (quotedToItsEnd.test(typed) || !needsQuotes || hasOperatorAfter(joiner, typed)) return operand;
  return quoted(typed);
}

/** A part of a record, as `--where` and `--by` name it. */
export function spellTarget(scope: Scope, selector: string): string {
  if (scope === "header") {
    const quote = /^[\w.-]+$/.test(selector) ? "" : selector.includes('"') ? "'" : '"';
    return `header:${quote}${selector}${quote}`;
  }
  const path = trimmed(selector);
  if (path === "") return scope;
  return scope === "value" && path.startsWith("$") ? path : `${scope}:${path}`;
}

/** The row as the text that `--where` takes. */
export function spell({ scope, selector, operator, operand }: Condition): string {
  const target = spellTarget(scope, selector);
  return compares(operator)
    ? `${target} ${operator} ${spellOperand(operand)}`
    : `${target} ${operator}`;
}

const operatorAhead =
  /^(?:[ \t\r\n]*((?:!=|[=<>])[=!<>~]*)|[ \t\r\n]+(contains|matches|exists|missing)(?![^ \t\r\n"']))/;

/**
 * The rows for a text that the server takes. A condition that follows `exists` or `missing` gets a
 * row of its own, and any other stays in the value before it.
 */
export function unspellAll(text: string): Condition[] | undefined {
  const whole = unspell(text);
  if (whole) return [whole];
  for (const found of text.matchAll(/&&|\sand\b/gi)) {
    const first = unspell(text.slice(0, found.index));
    if (!first) continue;
    const rest = unspellAll(text.slice(found.index + found[0].length));
    return rest && [first, ...rest];
  }
  return undefined;
}

/** The reverse of `spell`. Nothing for text that is not one row. */
export function unspell(text: string): Condition | undefined {
  const [prefix, word = "value"] =
    /^\s*(?:(value|key|header)(?::|(?=[\s=!<>]))|(?=\$))/.exec(text) ?? [];
  if (prefix === undefined) return undefined;
  const scope = word as Scope;
  let depth = 0;
  let quote = "";
  for (let at = prefix.length; at < text.length; at++) {
    const char = text.charAt(at);
    if (quote) {
      if (char === "\\" && scope !== "header") at++;
      if (char === quote) quote = "";
    } else if (/["']/.test(char) && (scope === "header" ? at === prefix.length : depth > 0)) {
      quote = char;
    } else if (scope !== "header" && /[[\]()]/.test(char)) {
      depth += /[[(]/.test(char) ? 1 : -1;
    } else if (depth === 0) {
      const found = operatorAhead.exec(text.slice(at));
      if (!found) continue;
      const selector = trimmed(text.slice(prefix.length, at));
      const name = found[1] === "==" ? "=" : (found[1] ?? found[2]);
      const operator = operators.find((each) => each === name);
      const operand = trimmed(text.slice(at + found[0].length));
      if (!operator || (operand !== "" && !compares(operator))) return undefined;
      if (/\w$/.test(prefix) && selector !== "") return undefined;
      const isName = scope === "header" && isQuoted(selector);
      return { scope, selector: isName ? selector.slice(1, -1) : selector, operator, operand };
    }
  }
  return undefined;
}
