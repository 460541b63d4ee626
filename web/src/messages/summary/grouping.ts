import type { Search } from "../draft";

/** The members of a search that make it a summary. Without `top` it has every group. */
export interface Grouping {
  by: string[];
  stats: string[];
  top?: number;
}

/** The Summarise view shows no more. */
export const mostGroups = 10_000;

export const noGrouping: Grouping = { by: [], stats: [] };

export const isEmpty = ({ by, stats }: Grouping) => by.length + stats.length === 0;

const isTexts = (list: unknown): list is string[] =>
  Array.isArray(list) && list.every((each) => typeof each === "string");

/** The grouping in what a link or any client wrote. Nothing if it is empty, or the view cannot hold it. */
export function groupingIn(given: unknown): Grouping | undefined {
  const { by = [], stats = [], top } = { ...(given as Partial<Record<keyof Grouping, unknown>>) };
  if (!isTexts(by) || !isTexts(stats) || isEmpty({ by, stats })) return undefined;
  if (top === undefined) return { by, stats };
  const fits = typeof top === "number" && Number.isInteger(top) && top >= 1 && top <= mostGroups;
  return fits ? { by, stats, top } : undefined;
}

/**
 * Takes the grouping out of a search that was written for the API. The view covers every match, so
 * a summary of only some of them stays in `rest`, which the toolbar then cannot hold.
 */
export function splitSummary(search: Search): { rest: Search; grouping?: Grouping } {
  const { by, stats, top, ...rest } = search;
  const grouping = groupingIn({ by, stats, top });
  return grouping && !(search.limit ?? search.recent) ? { rest, grouping } : { rest: search };
}

/** "sum:$.a" as its function and its target. */
export function partsOf(stat: string): [string, string] {
  const [name = "", ...target] = stat.split(":");
  return [name.trim(), target.join(":").trim()];
}

export const isTime = (target: string) => /^\s*(time:|timestamp\s*$)/.test(target);

const units: Partial<Record<string, number>> = {
  ms: 1,
  s: 1000,
  m: 60_000,
  min: 60_000,
  h: 3_600_000,
  d: 86_400_000,
  w: 604_800_000,
};

/** The milliseconds in each bucket of a time target that the server has taken. */
export function bucketLength(target: string): number {
  let length = 0;
  for (const [, count, unit] of target.toLowerCase().matchAll(/([\d.]+)\s*([a-z]*)/g))
    length += Number(count) * (units[unit || "s"] ?? 0);
  return Math.max(1, Math.round(length));
}
