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

/** What a half-filled row lacks. */
export function gapIn({ scope, selector, operator, operand }: Condition): string | undefined {
  if (scope === "header" && selector === "") return "name the header";
  if (scope === "header" && selector.includes('"') && selector.includes("'"))
    return "a header's name cannot have both kinds of quote";
  return compares(operator) && operand === "" ? "enter something to compare against" : undefined;
}

const isQuoted = (text: string) => /^(["']).*\1$/s.test(text);

/** The operand that compares with exactly `text`. */
export function operandFor(text: string): string {
  return text === "" || text !== text.trim() || isQuoted(text) ? `"${text}"` : text;
}

/** As `--where` takes it. */
export function spell({ scope, selector, operator, operand }: Condition): string {
  let target: string = scope;
  if (scope === "header") {
    const quote = /^[\w.-]+$/.test(selector) ? "" : selector.includes('"') ? "'" : '"';
    target = `header:${quote}${selector}${quote}`;
  } else if (selector.trim() !== "") {
    const path = selector.trim();
    target = scope === "value" && path.startsWith("$") ? path : `${scope}:${path}`;
  }
  return compares(operator) ? `${target} ${operator} ${operand}` : `${target} ${operator}`;
}

const operatorAhead = /^(?:\s*(==|!=|>=|<=|[=<>])|\s+(contains|matches|exists|missing)(?![^\s"']))/;

/** The reverse of `spell`, for any text that the server takes. Nothing when there is no operator. */
export function unspell(text: string): Condition | undefined {
  const [prefix = "", word = "value"] = /^\s*(?:(value|key|header):?|(?=\$))/.exec(text) ?? [];
  if (prefix === "" && !text.startsWith("$")) return undefined;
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
      const selector = text.slice(prefix.length, at).trim();
      return {
        scope,
        selector: scope === "header" && isQuoted(selector) ? selector.slice(1, -1) : selector,
        operator: (found[1] === "==" ? "=" : (found[1] ?? found[2])) as Operator,
        operand: text.slice(at + found[0].length).trim(),
      };
    }
  }
  return undefined;
}
