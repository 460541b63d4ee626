import { type Json, parseJson, parsePath, textOf, valueAt } from "../../lib/json";
import type { Row } from "../read";

/** What a column has for a row. Several values are listed, as JSON. */
export type Field =
  { type: Json["type"]; text: string } | { type: "absent" | "unread"; text?: undefined };

export function fieldsOf({ value, cut }: Row, columns: readonly string[]): Field[] {
  if (cut?.includes("value")) return columns.map(() => ({ type: "unread" }));
  const source = value ?? "";
  const root = columns.length > 0 ? parseJson(source) : undefined;
  return columns.map((path) => {
    const found = root ? valueAt(root, path) : [];
    const [first] = found;
    if (!first) return { type: "absent" };
    if (found.length === 1) return { type: first.type, text: textOf(first, source) };
    return {
      type: "array",
      text: `[${found.map(({ start, end }) => source.slice(start, end)).join(",")}]`,
    };
  });
}

export function labelOf(path: string): string {
  return path.replace(/^\$\./, "");
}

/** Whether two paths are spellings of one. */
export function isSamePath(one: string, other: string): boolean {
  return JSON.stringify(parsePath(one) ?? one) === JSON.stringify(parsePath(other) ?? other);
}
