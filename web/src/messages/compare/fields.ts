import { type Json, spellPath } from "../../lib/json";
import { type Difference, pairedByName } from "./difference";

/** The one spelling of a JSON number's exact value. */
function exactly(number: string): string {
  const [, sign, whole, fraction = "", exponent = "0"] =
    /^(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/.exec(number)!;
  const digits = (whole + fraction).replace(/^0+/, "");
  let length = digits.length;
  while (digits[length - 1] === "0") length--;
  if (length === 0) return "0";
  const power = BigInt(exponent) + BigInt(digits.length - length - fraction.length);
  return `${sign}${digits.slice(0, length)}e${power}`;
}

function isSameScalar(first: Json, second: Json): boolean {
  if (first.type !== second.type || !("text" in first && "text" in second)) return false;
  if (first.text === second.text) return true;
  return first.type === "number" && exactly(first.text) === exactly(second.text);
}

type Pair = [path: string, first: Json | undefined, second: Json | undefined];

/** What two containers of one kind hold, side by side. Nothing for any other pair. */
function childrenOf([path, first, second]: Pair): Pair[] | undefined {
  const below = (step: string | number) => path + spellPath([step]).slice(1);
  if (first?.type === "object" && second?.type === "object")
    return pairedByName(first.members, second.members, ({ name }) => name).map(([one, other]) => [
      below((one ?? other)!.name),
      one?.value,
      other?.value,
    ]);
  if (first?.type !== "array" || second?.type !== "array") return undefined;
  const length = Math.max(first.items.length, second.items.length);
  return Array.from({ length }, (_, at) => [below(at), first.items[at], second.items[at]]);
}

/** A parsed document, with the text that it came from. */
export interface Parsed {
  root: Json;
  text: string;
}

/** The fields that differ, each as it is written. Members go by name, and elements by position. */
export function compareFields(first: Parsed, second: Parsed): Difference[] {
  const differences: Difference[] = [];
  // A document can be nested deeper than calls can.
  const waiting: Pair[] = [["$", first.root, second.root]];
  for (let pair = waiting.pop(); pair; pair = waiting.pop()) {
    const [place, one, other] = pair;
    const children = childrenOf(pair);
    for (const child of children?.reverse() ?? []) waiting.push(child);
    if (children || (one && other && isSameScalar(one, other))) continue;
    differences.push({
      place,
      first: one && first.text.slice(one.start, one.end),
      second: other && second.text.slice(other.start, other.end),
    });
  }
  return differences;
}
