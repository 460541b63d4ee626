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

/** As the server trims: a no-break space stays. */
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
  } else if (trimmed(selector) !== "") {
    const path = trimmed(selector);
    target = scope === "value" && path.startsWith("$") ? path : `${scope}:${path}`;
  }
  return compares(operator) ? `${target} ${operator} ${operand}` : `${target} ${operator}`;
}

const operatorAhead =
  /^(?:[ \t\r\n]*((?:!=|[=<>])[=!<>~]*)|[ \t\r\n]+(contains|matches|exists|missing)(?![^ \t\r\n"']))/;

/** The reverse of `spell`, for any text that the server takes. Nothing for text that is no condition. */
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
