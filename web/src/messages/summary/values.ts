import { type Json, parseJson, textOf } from "../../lib/json";
import { formatTime } from "../../lib/time";
import { clipped } from "../../lib/visible";
import { isTime, partsOf } from "./grouping";

/** A value of a group or a field. `text` is a string's content, and any other value's JSON with its exact digits. */
export interface Value {
  type: Json["type"];
  text: string;
}

export const valueOf = (json: Json, source: string): Value => ({
  type: json.type,
  text: textOf(json, source),
});

const longest = 200;

/** Text that tells the value from any other: the string `1` gets quotes, and the number does not. */
export function labelOf({ type, text }: Value): string {
  const looksOther = text === "" || text !== text.trim() || parseJson(text) !== undefined;
  return type === "string" && looksOther ? `"${clipped(text, longest)}"` : clipped(text, longest);
}

/** The same for a value of `target`, which may be a time. */
export function targetLabel(target: string, value: Value, zone: string): string {
  const time = isTime(target) && value.type === "number" && formatTime(Number(value.text), zone);
  if (!time) return labelOf(value);
  return target.includes(":") ? time.replace(/\.000$/, "") : time;
}

/** A statistic with its digits in threes. Only an average is rounded, to four places. */
export function statLabel(stat: string, value: Value, zone: string): string {
  if (value.type !== "number") return "–";
  const [name, target] = partsOf(stat);
  const number = Number(value.text);
  if (isTime(target) && name !== "sum" && name !== "distinct")
    return formatTime(Math.round(number), zone) || value.text;
  const rounds = name === "avg" && Math.abs(number) >= 0.1 && Math.abs(number) < 1e11;
  const text = rounds ? String(Number(number.toFixed(4))) : value.text;
  return text.replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en-US"));
}
