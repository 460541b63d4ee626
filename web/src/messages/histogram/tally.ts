import { grains, isUsable, type Stamp } from "./buckets";

/** How many records have each time, to the nearest `grain` below. */
export interface Tally {
  grain: number;
  stamps: readonly Stamp[];
}

export const noTally: Tally = { grain: 1, stamps: [] };

/** More than these span so many grains that the next grain still gives a full chart. */
const mostStamps = 2000;

/** `tally` and `more`. It takes a coarser grain when it has too many times. */
export function tallied(tally: Tally, more: readonly Stamp[]): Tally {
  const { grain } = tally;
  const counts = new Map<number, number>();
  for (const { timestamp, count = 1 } of tally.stamps.concat(more)) {
    const time = isUsable(timestamp) ? timestamp - (timestamp % grain) : -1;
    counts.set(time, (counts.get(time) ?? 0) + count);
  }
  const stamps = Array.from(counts, ([timestamp, count]) => ({ timestamp, count }));
  const coarser = grains.find((each) => each > grain);
  return stamps.length > mostStamps && coarser
    ? tallied({ grain: coarser, stamps }, [])
    : { grain, stamps };
}
