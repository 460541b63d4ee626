import { counted } from "../../lib/format";
import { isFiltered, type Search, typedTime } from "../draft";
import type { Read } from "../read";

/** What bounds a search, such as ["from -15m", "in partitions 0, 2"]. Empty when nothing does. */
export function boundsOf(search: Search, zone: string): string[] {
  const { partitions = [] } = search;
  return [
    search.from !== undefined && `from ${typedTime(search.from, zone, "start")}`,
    Boolean(search.offset) && `from offset ${search.offset}`,
    search.fromGroup !== undefined &&
      `from where the group ${search.fromGroup} ${search.cursor ? "was" : "is"}`,
    search.to !== undefined && `up to ${typedTime(search.to, zone, "end")}`,
    search.toOffset !== undefined && `up to offset ${search.toOffset}`,
    partitions.length > 0 &&
      `in partition${partitions.length > 1 ? "s" : ""} ${partitions.join(", ")}`,
  ].filter((bound) => bound !== false);
}

/** Whether a "Most recent" read filled its window, so there may be older records that it did not look at. */
export function leftOlderRecords({ search, end, phase, scanned }: Read): boolean {
  return phase === "ended" && end?.stop === "end" && scanned >= (search.recent ?? Infinity);
}

export function recentHint({ recent = 0 }: Search): string {
  return `Most recent searches only the newest ${counted(recent, "record")}. Older ones may match too.`;
}

/** "match" or "record", counted. */
export function countedRows(count: number, search: Search): string {
  return isFiltered(search) ? counted(count, "match", "matches") : counted(count, "record");
}
