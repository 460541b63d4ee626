import { isUsable } from "../histogram/buckets";
import { isTime } from "./grouping";
import type { Group, Groups } from "./groups";
import { targetLabel } from "./values";

/** What a chart draws: the count, or the statistic with this index. */
export type Measure = "count" | number;

/** Nothing when the group has no number, or one that is too large to draw. */
export function amountOf({ count, stats }: Group, measure: Measure): number | undefined {
  const amount = measure === "count" ? count : Number(stats[measure]?.text);
  return Number.isFinite(amount) ? amount : undefined;
}

/** The group's values, without the target at `except`. */
export function nameOf({ by }: Group, targets: string[], zone: string, except = -1): string {
  return by
    .flatMap((value, at) => (at === except ? [] : targetLabel(targets[at]!, value, zone)))
    .join(", ");
}

export interface Series {
  name: string;
  /** Each bucket's amount, by its start. */
  amounts: Map<number, number>;
}

export const mostSeries = 5;

/**
 * One series for each value of the targets beside the time, largest first. Past `mostSeries`, counts
 * are added up as one more, and statistics, which cannot be, are left out.
 */
export function seriesOf({ grouping: { by }, groups }: Groups, measure: Measure, zone: string) {
  const timeAt = by.findIndex(isTime);
  const all = new Map<string, Series & { count: number }>();
  for (const group of groups) {
    const time = Number(group.by[timeAt]?.text);
    const amount = amountOf(group, measure);
    if (!isUsable(time) || amount === undefined) continue;
    const id = JSON.stringify(group.by.toSpliced(timeAt, 1));
    const series = all.get(id) ?? {
      name: nameOf(group, by, zone, timeAt),
      amounts: new Map<number, number>(),
      count: 0,
    };
    all.set(id, series);
    series.amounts.set(time, amount);
    series.count += group.count;
  }
  const series: Series[] = [...all.values()].sort((one, other) => other.count - one.count);
  const rest = series.splice(mostSeries);
  if (measure !== "count" || rest.length === 0) return { series, omitted: rest.length };
  const amounts = new Map<number, number>();
  for (const each of rest)
    for (const [time, amount] of each.amounts) amounts.set(time, (amounts.get(time) ?? 0) + amount);
  return { series: [...series, { name: `${rest.length} more`, amounts }], omitted: 0 };
}

export interface Scale {
  low: number;
  high: number;
  /** How far an amount is from the top, from 0 to 100. */
  depth: (amount: number) => number;
}

/** A scale that has zero and all of `amounts`. */
export function scaleOf(amounts: number[]): Scale {
  const low = Math.min(0, ...amounts);
  const high = Math.max(low < 0 ? 0 : Number.MIN_VALUE, ...amounts);
  return { low, high, depth: (amount) => 100 * ((high - amount) / (high - low)) };
}
