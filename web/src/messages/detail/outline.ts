import type { Json, Step } from "../../lib/json";
import { longestOperand } from "./conditions";

/** How many children each open value shows, by its `start`. An open string shows more of its text. */
export type Openings = ReadonlyMap<number, number>;

/** A row of the tree. */
export interface Line {
  id: string;
  value: Json;
  steps: Step[];
  /** From 1, among `siblings`. */
  place: number;
  siblings: number;
  parent?: string;
  /** Undefined for a value that cannot be opened. */
  open?: boolean;
  /** On a row that stands for the children of `value` that are not shown, their number. */
  hidden?: number;
}

export const childrenAtOnce = 100;
const linesAtFirst = 150;
const levelsAtFirst = 6;

export function sizeOf(value: Json): number {
  return value.type === "object"
    ? value.members.length
    : value.type === "array"
      ? value.items.length
      : 0;
}

function childrenOf(value: Json, most: number): [Step, Json][] {
  if (value.type === "object")
    return value.members.slice(0, most).map((member) => [member.name, member.value]);
  return value.type === "array"
    ? value.items.slice(0, most).map((item, index) => [index, item])
    : [];
}

/** Opens the shallowest containers that fit in a few screens. */
export function firstOpenings(root: Json): Openings {
  const openings = new Map<number, number>();
  let room = linesAtFirst;
  let level = [root];
  for (let depth = 0; depth < levelsAtFirst; depth++) {
    level = level.flatMap((value) => {
      const size = sizeOf(value);
      if (size === 0 || (value !== root && size > Math.min(room, childrenAtOnce / 4))) return [];
      room -= Math.min(size, childrenAtOnce);
      openings.set(value.start, childrenAtOnce);
      return childrenOf(value, childrenAtOnce).map(([, child]) => child);
    });
  }
  return openings;
}

/** The rows below `value`, in order. Only what is open is visited. */
export function linesOf(
  value: Json,
  openings: Openings,
  above: Step[] = [],
  parent?: string,
): Line[] {
  const siblings = sizeOf(value);
  const children = childrenOf(value, openings.get(value.start) ?? 0);
  const lines = children.flatMap(([step, child], index): Line[] => {
    const opens = child.type === "string" ? child.text.length > longestOperand : sizeOf(child) > 0;
    const open = opens ? Boolean(openings.get(child.start)) : undefined;
    const line = {
      id: String(child.start),
      value: child,
      steps: [...above, step],
      place: index + 1,
      siblings,
      parent,
      open,
    };
    return open ? [line, ...linesOf(child, openings, line.steps, line.id)] : [line];
  });
  const hidden = siblings - children.length;
  if (hidden > 0)
    lines.push({
      id: `${value.start}+`,
      value,
      steps: [...above, null],
      place: children.length + 1,
      siblings,
      parent,
      hidden,
    });
  return lines;
}

/** The steps as a JSON Pointer, which is how the API's `marks` name a masked field. */
export function pointerTo(steps: readonly Step[]): string {
  return steps
    .map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`)
    .join("");
}
