import { useZone } from "../../lib/preferences";
import { Axis } from "../histogram/Plot";
import { latest } from "../histogram/buckets";
import styles from "./Chart.module.css";
import { scaleOf, type Series } from "./series";

const short = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/** "12.3K". */
export const shortAmount = (amount: number) =>
  Math.abs(amount) < 1e15 ? short.format(amount) : amount.toExponential(2);

interface TimePlotProps {
  series: Series[];
  /** Of each bucket, in milliseconds. */
  length: number;
  /** Draws bars on top of each other, in place of lines. */
  stacked: boolean;
}

export function TimePlot({ series, length, stacked }: TimePlotProps) {
  const zone = useZone();
  const totals = new Map<number, number>();
  // Each series as [time, where its bar starts, where it ends].
  const spans = series.map(({ amounts }) =>
    [...amounts]
      .sort(([one], [other]) => one - other)
      .map(([time, amount]) => {
        const below = stacked ? (totals.get(time) ?? 0) : 0;
        totals.set(time, below + amount);
        return [time, below, below + amount] as const;
      }),
  );
  if (totals.size === 0)
    return <p className={styles.nothing}>No group has a number and a usable time.</p>;

  const from = Math.min(...totals.keys());
  const to = Math.min(latest, Math.max(...totals.keys()) + length);
  const across = (time: number) => (100 * (Math.min(time, to) - from)) / (to - from);
  const width = across(from + length);
  const { low, high, depth } = scaleOf(spans.flat().map(([, , top]) => top));
  // A lone bucket among thousands still shows.
  const bar = ([time, bottom, top]: (typeof spans)[0][0]) =>
    `M${across(time) + width * 0.08} ${depth(bottom)}V${depth(top)}h${Math.max(0.1, width * 0.84)}V${depth(bottom)}z`;
  // A line breaks at an empty bucket, and `h0` draws a dot for a point on its own.
  const point = ([time, , top]: (typeof spans)[0][0], before?: number) =>
    `${before === time - length ? "L" : "M"}${across(time) + width / 2} ${depth(top)}h0`;
  return (
    <div className={styles.overTime}>
      <div className={styles.scale}>
        <span>{shortAmount(high === Number.MIN_VALUE ? 0 : high)}</span>
        <span>{shortAmount(low)}</span>
      </div>
      <svg aria-hidden viewBox="0 0 100 100" preserveAspectRatio="none">
        {spans.map((each, at) => (
          <path
            key={at}
            data-series={at}
            className={stacked ? styles.bars : styles.line}
            d={each
              .map((span, index) => (stacked ? bar(span) : point(span, each[index - 1]?.[0])))
              .join("")}
          />
        ))}
      </svg>
      <Axis from={from} to={to} zone={zone} />
    </div>
  );
}
