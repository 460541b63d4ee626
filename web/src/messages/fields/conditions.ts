import { parsePath, spellPath } from "../../lib/json";
import { type Condition, gapIn } from "../condition";
import { conditionOnText, longestOperand } from "../detail/conditions";
import type { Value } from "../summary/values";
import { placeOf, type Profile } from "./profile";

/** The conditions that a value in the sidebar offers. One is absent when none would be right. */
export interface Offers {
  only?: Condition;
  without?: Condition;
  /** `without` also drops the records that have no value there, as no condition could keep them. */
  dropsAbsent: boolean;
}

/** A path that selects something just when the field has exactly `value`, in its exact case. */
function pathTesting(selector: string, { type, text }: Value): string | undefined {
  const steps = selector === "" ? undefined : parsePath(selector);
  const last = steps?.pop();
  // A null element would be selected, but has no value for `exists` to find.
  if (!steps || last === undefined || (typeof last !== "string" && type === "null"))
    return undefined;
  const subject = typeof last === "string" ? `@${spellPath([last]).slice(1)}` : "@";
  const literal = type === "string" ? JSON.stringify(text.toWellFormed()) : text;
  return `${spellPath(steps)}[?(${subject} == ${literal})]`;
}

function isUtf8(hex: string): boolean {
  const bytes = Uint8Array.from(hex.slice(2).match(/../g) ?? [], (pair) => parseInt(pair, 16));
  return !new TextDecoder().decode(bytes).includes("\uFFFD");
}

/**
 * `=` and `!=` are the easiest to read, but they ignore case, and `!=` is false for a missing field
 * and true when any of several values differs. Where that matters, a JSONPath filter is used.
 */
export function offersFor(field: Profile, value: Value): Offers {
  const place = placeOf(field);
  if (!place || gapIn(place)) return { dropsAbsent: false };
  const { scope, selector } = place;
  // Bytes that are not UTF-8 are counted by their hexadecimal, which no condition compares.
  const mayBeBytes = scope === "header" || (scope === "key" && selector === "");
  if (mayBeBytes && /^0x(?:[0-9a-f]{2})+$/.test(value.text) && !isUtf8(value.text))
    return { dropsAbsent: false };
  const isNull = value.type === "null";
  const equal = conditionOnText(scope, selector, isNull ? null : value.text);
  if (value.text.length > longestOperand) return { only: equal, dropsAbsent: false };

  const isEverywhere = field.count === field.records;
  const alwaysHasValue = isEverywhere && (isNull || !field.types.null);
  const isSingle = !parsePath(selector)?.includes(null);
  const folded = value.text.toLowerCase();
  const hasTwin = field.top.filter((each) => each.value.text.toLowerCase() === folded).length > 1;
  const mayHaveTwin = hasTwin || (value.type === "string" && field.distinct !== field.top.length);

  const path = scope === "header" ? undefined : pathTesting(selector, value);
  const tested = (operator: "exists" | "missing"): Condition | undefined =>
    path === undefined ? undefined : { scope, selector: path, operator, operand: "" };
  const differs: Condition = { ...equal, operator: isNull ? "exists" : "!=" };
  const isEqualExact = isNull ? isEverywhere && isSingle : !hasTwin;
  const isDifferExact = alwaysHasValue && isSingle && !mayHaveTwin;
  const fallback = (condition: Condition) => (isSingle ? condition : undefined);
  const without = isDifferExact ? differs : (tested("missing") ?? fallback(differs));
  return {
    only: isEqualExact ? equal : (tested("exists") ?? (isNull ? undefined : fallback(equal))),
    without,
    dropsAbsent: without === differs && !alwaysHasValue,
  };
}
