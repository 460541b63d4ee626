import { formatTime } from "../lib/time";
import type { Column } from "../ui/List";

/** A column of times, to the minute. Null is shown as "Never". */
export function timeColumn<Row>(
  name: string,
  zone: string,
  of: (row: Row) => number | null,
): Column<Row> {
  const cell = (row: Row) => {
    const time = of(row);
    return time === null ? "Never" : formatTime(time, zone).slice(0, 16);
  };
  return { header: `${name} (${zone})`, width: 200, sortBy: of, cell };
}
