import type { Api } from "../../api/types";
import { parseJson, valueAt } from "../../lib/json";
import { unspell } from "../condition";
import { type Value, valueOf } from "../summary/values";

/** A `field` event, with the exact digits of its values. */
export interface Profile extends Omit<Api["FieldEvent"], "top"> {
  top: { value: Value; count: number }[];
}

export function profileOf(line: string): Profile {
  const event = JSON.parse(line) as Api["FieldEvent"];
  const values = valueAt(parseJson(line)!, ["top", null, "value"]);
  return {
    ...event,
    top: event.top.map(({ count }, at) => ({ value: valueOf(values[at]!, line), count })),
  };
}

/** The part of a record that a field is in, and its path or name there. */
export function placeOf({ path }: Pick<Profile, "path">) {
  return unspell(`${path} exists`);
}

/**
 * Whether a mask plainly hides the field: it names it, or has left its stars on every value. The
 * server knows the other cases, and refuses a condition on them by name.
 */
export function isMasked(field: Profile, masks: Api["Mask"][]): boolean {
  const place = placeOf(field);
  if (!place || masks.length === 0) return false;
  const { scope, selector } = place;
  const isNamed = masks.some((mask) => {
    const hidden = scope === "header" ? mask.headers : mask[scope];
    if (hidden === true) return !mask.except?.[scope === "key" ? "key" : "value"].length;
    return hidden.some((each) => each.toLowerCase() === selector.toLowerCase());
  });
  const { top } = field;
  return isNamed || (top.length > 0 && top.every(({ value }) => value.text.startsWith("***")));
}

/** "12%", and never a rounded "0%" or "100%". */
export function percent(count: number, of: number): string {
  const share = (100 * count) / of;
  if (share > 0 && share < 1) return "<1%";
  return share > 99 && share < 100 ? ">99%" : `${Math.round(share)}%`;
}
