import { expect, test } from "vitest";
import { BarCounter } from "./buckets";
import { noTally, tallied } from "./tally";

const start = Date.UTC(2025, 9, 9, 8, 53, 20, 119);

test.each([1, 7, 331, 45_007, 9_000_011])(
  "rows %i ms apart give the same bars once they are tallied",
  (gap) => {
    const rows = Array.from({ length: 9000 }, (_, index) => ({
      timestamp: index % 500 === 7 ? -index : start + index * gap,
    }));
    let tally = noTally;
    for (let from = 0; from < 8000; from += 1000)
      tally = tallied(tally, rows.slice(from, from + 1000));
    expect(tally.grain).toBeGreaterThan(1);

    const counter = new BarCounter("Asia/Kathmandu", tally.grain);
    const { bars, untimed } = counter.chartOf(tally.stamps.concat(rows.slice(8000)));
    expect(untimed).toBe(18);
    expect(bars.length).toBeGreaterThan(20);
    expect(bars.map(({ count }) => count)).toEqual(
      bars.map(
        ({ from, to }) =>
          rows.filter(({ timestamp }) => timestamp >= from && timestamp < to).length,
      ),
    );
    expect(bars.reduce((sum, { count }) => sum + count, untimed)).toBe(rows.length);
  },
);
