import { type Bar, ticksOf } from "./buckets";
import styles from "./Histogram.module.css";

const height = 100;

/** A few round times between `from` and `to`, to go under a chart. */
export function Axis({ from, to, zone }: { from: number; to: number; zone: string }) {
  const percent = (time: number) => (100 * (time - from)) / (to - from);
  return (
    <div aria-hidden className={styles.axis}>
      {ticksOf(from, to, zone)
        .filter(({ time }) => percent(time) < 88)
        .map(({ time, label }) => (
          <span key={time} style={{ left: `${percent(time)}%` }}>
            {label}
          </span>
        ))}
    </div>
  );
}

/** The bars, and the times under them. There has to be a bar. */
export function Plot({ bars, marked, zone }: { bars: Bar[]; marked?: Bar; zone: string }) {
  const [from, to] = [bars[0]!.from, bars.at(-1)!.to];
  const percent = (time: number) => (100 * (time - from)) / (to - from);
  const tallest = Math.max(...bars.map(({ count }) => count));
  const outline = (bar: Bar) => {
    const width = percent(bar.to) - percent(bar.from);
    // One match beside thousands still shows.
    const tall = Math.max(6, (height * bar.count) / tallest);
    return `M${percent(bar.from) + width * 0.08} ${height}v${-tall}h${width * 0.84}v${tall}z`;
  };
  return (
    <>
      <svg
        aria-hidden
        viewBox={`0 0 100 ${height}`}
        preserveAspectRatio="none"
        className={styles.bars}
      >
        {marked && (
          <rect
            x={percent(marked.from)}
            width={percent(marked.to) - percent(marked.from)}
            height={height}
          />
        )}
        <path
          d={bars
            .filter(({ count }) => count > 0)
            .map(outline)
            .join("")}
        />
      </svg>
      <Axis from={from} to={to} zone={zone} />
    </>
  );
}
