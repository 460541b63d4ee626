import { fieldPaths } from "../../lib/json";
import type { Scope } from "../condition";
import type { Row } from "../read";

const sampledRows = 500;

/** The paths or header names that `rows` carry. Paths come from rows spread over all of them. */
export function selectorsIn(rows: readonly Row[], scope: Scope): string[] {
  if (scope === "header") {
    const names = new Set<string>();
    for (const { headers } of rows) for (const { name } of headers) names.add(name);
    return [...names].filter(Boolean).sort();
  }
  const stride = Math.ceil(rows.length / sampledRows);
  return fieldPaths(rows.filter((_, index) => index % stride === 0).map((row) => row[scope]));
}
