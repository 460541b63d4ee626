/** A parsed value. `start` and `end` bound it in the text, so a slice of that is the value with its exact digits. */
export type Json = { start: number; end: number } & (
  | { type: "object"; members: { name: string; value: Json }[] }
  | { type: "array"; items: Json[] }
  // `text` is a string's content, with its escapes read, and any other value as it was written.
  | { type: "string" | "number" | "boolean" | "null"; text: string }
);

type Container = Extract<Json, { type: "object" | "array" }>;

const bareValue = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
const plainRun = /[ !#-[\]-\uffff]*/y;
const words: Record<string, "boolean" | "null"> = { t: "boolean", f: "boolean", n: "null" };

class Scanner {
  at: number;

  constructor(readonly text: string) {
    this.at = text.startsWith("\ufeff") ? 1 : 0;
  }

  /** The next character that is not white space, or "" at the end. */
  peek(): string {
    for (; ; this.at++) {
      const char = this.text.charAt(this.at);
      if (char !== " " && char !== "\n" && char !== "\t" && char !== "\r") return char;
    }
  }

  take(char: string): boolean {
    if (this.peek() !== char) return false;
    this.at++;
    return true;
  }

  string(): string | undefined {
    if (!this.take('"')) return undefined;
    const { text, at: start } = this;
    plainRun.lastIndex = start;
    plainRun.test(text);
    const plainEnd = plainRun.lastIndex;
    let end = plainEnd;
    while (end < text.length && text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
    if (end >= text.length) return undefined;
    this.at = end + 1;
    if (end === plainEnd) return text.slice(start, end);
    try {
      return JSON.parse(text.slice(start - 1, end + 1)) as string;
    } catch {
      return undefined;
    }
  }

  /** A scalar, or a container that is still empty. */
  value(): Json | undefined {
    const first = this.peek();
    const start = this.at;
    if (this.take("{")) return { type: "object", start, end: start, members: [] };
    if (this.take("[")) return { type: "array", start, end: start, items: [] };
    if (first === '"') {
      const text = this.string();
      return text === undefined ? undefined : { type: "string", start, end: this.at, text };
    }
    bareValue.lastIndex = start;
    if (!bareValue.test(this.text)) return undefined;
    const end = (this.at = bareValue.lastIndex);
    return { type: words[first] ?? "number", start, end, text: this.text.slice(start, end) };
  }
}

/** Parses JSON, keeping digits, member order and repeated names. Nothing when `text` is not JSON from end to end. */
export function parseJson(text: string): Json | undefined {
  const scanner = new Scanner(text);
  const open: Container[] = [];
  let root: Json | undefined;
  do {
    const parent = open.at(-1);
    const name = parent?.type === "object" ? scanner.string() : "";
    if (name === undefined || (parent?.type === "object" && !scanner.take(":"))) return undefined;
    const value = scanner.value();
    if (!value) return undefined;
    if (!parent) root = value;
    else if (parent.type === "object") parent.members.push({ name, value });
    else parent.items.push(value);

    if (!("text" in value)) open.push(value);
    let last = open.at(-1);
    while (last && scanner.take(last.type === "object" ? "}" : "]")) {
      last.end = scanner.at;
      open.pop();
      last = open.at(-1);
    }
    if (last && last !== value && !scanner.take(",")) return undefined;
  } while (open.length > 0);
  return scanner.peek() === "" ? root : undefined;
}

/** A scalar's text, or a container as it is written in `source`, which it was parsed from. */
export function textOf(value: Json, source: string): string {
  return "text" in value ? value.text : source.slice(value.start, value.end);
}

/** A member's name, an element's index, or null for every child. */
export type Step = string | number | null;

function spellStep(step: Step): string {
  if (typeof step !== "string") return `[${step ?? "*"}]`;
  if (/^[A-Za-z_]\w*$/.test(step)) return `.${step}`;
  const escaped = JSON.stringify(step.toWellFormed()).slice(1, -1);
  return `['${escaped.replace(/\\.|'/g, (found) => (found === "'" ? "\\'" : found === '\\"' ? '"' : found))}']`;
}

/** The steps as a JSONPath that the server reads: `$.items[0].sku`, `$['odd name']`. */
export function spellPath(steps: readonly Step[]): string {
  return `$${steps.map(spellStep).join("")}`;
}

const stepAhead =
  /(?:\.\*|\.?\[\s*(?:\*|(0|-?[1-9]\d*)|'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)")\s*\]|\.([\w@$:#/\u0080-\uffff-]+))/y;

function unquote(quoted: string): string | undefined {
  const inner = quoted.replace(/\\.|"/g, (found) =>
    found === '"' ? '\\"' : found === "\\'" ? "'" : found,
  );
  return new Scanner(`"${inner}"`).string();
}

/** The steps of a JSONPath. Nothing if it has more than names, indexes and `*`. The leading `$.` may be left out. */
export function parsePath(path: string): Step[] | undefined {
  const given = path.trim();
  const text = /^[$@]($|[.[])/.test(given)
    ? given.slice(1)
    : given.startsWith("[")
      ? given
      : `.${given}`;
  const steps: Step[] = [];
  for (stepAhead.lastIndex = 0; stepAhead.lastIndex < text.length;) {
    const found = stepAhead.exec(text);
    if (!found) return undefined;
    const [, index, single, double, name] = found;
    const quoted = single ?? double;
    const step =
      quoted !== undefined ? unquote(quoted) : index !== undefined ? Number(index) : (name ?? null);
    if (step === undefined) return undefined;
    steps.push(step);
  }
  return steps;
}

function childrenAt(value: Json, step: Step): Json[] {
  if (value.type === "object")
    return value.members
      .filter(({ name }) => step === null || name === step)
      .map((member) => member.value);
  if (value.type !== "array" || typeof step === "string") return [];
  if (step === null) return value.items;
  const item = value.items.at(step);
  return item ? [item] : [];
}

/** All that `path` selects: several values for a `*` or a repeated name, and none when `parsePath` cannot read it. */
export function valueAt(root: Json, path: string | readonly Step[]): Json[] {
  const steps = typeof path === "string" ? parsePath(path) : path;
  return (
    steps?.reduce<Json[]>(
      (values, step) => values.flatMap((value) => childrenAt(value, step)),
      [root],
    ) ?? []
  );
}

const sampled = { characters: 2_000_000, values: 50_000, depth: 8, items: 20 };

/** The distinct paths in the texts that are JSON, shallowest first, with `[*]` for elements. It samples large input. */
export function fieldPaths(texts: Iterable<string | null | undefined>, most = 200): string[] {
  let level: [string, Json][] = [];
  let characters = 0;
  for (const text of texts) {
    if (!text || characters + text.length > sampled.characters) continue;
    characters += text.length;
    const root = parseJson(text);
    if (root) level.push(["$", root]);
  }
  const paths = new Set<string>();
  for (let depth = 0; depth < sampled.depth; depth++) {
    const next: typeof level = [];
    const add = (path: string, value: Json) => {
      if (paths.size < most) paths.add(path);
      if (!("text" in value) && next.length < sampled.values) next.push([path, value]);
    };
    for (const [path, value] of level) {
      if (paths.size >= most) return [...paths];
      if (value.type === "object")
        for (const member of value.members) add(path + spellStep(member.name), member.value);
      if (value.type === "array")
        for (const item of value.items.slice(0, sampled.items)) add(`${path}[*]`, item);
    }
    level = next;
  }
  return [...paths];
}
