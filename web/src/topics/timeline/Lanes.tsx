import { useMemo } from "react";
import { Link } from "react-router";
import { counted, formatCount } from "../../lib/format";
import { useZone } from "../../lib/preferences";
import { formatTime } from "../../lib/time";
import { ticksOf } from "../../messages/histogram/buckets";
import { Axis } from "../../messages/histogram/Plot";
import { Clipped } from "../../ui/List";
import { chartOf, formatGap, type Step } from "./steps";
import styles from "./Timeline.module.css";

/** With more marks than this, the line that joins them would hide them. */
const mostJoined = 60;

/** A lane for each topic, with a mark for each record. The list has the same for keyboards and screen readers. */
export function Lanes({ steps, linkOf }: { steps: Step[]; linkOf: (step: Step) => string }) {
  const zone = useZone();
  const { lanes, marks, from, to } = useMemo(() => chartOf(steps), [steps]);
  const [first, last] = [marks[0]?.step.row, marks.at(-1)?.step.row];
  if (!first || !last) return null;
  const ticks = ticksOf(from, to, zone);
  const percent = (time: number) => ((time - from) / (to - from)) * 100;
  const untimed = steps.length - marks.length;
  return (
    <section aria-label="Lanes" tabIndex={0} className={styles.chart}>
      <p className={styles.caption}>
        {counted(lanes.length, "topic")}, over {formatGap(last.timestamp - first.timestamp)} from{" "}
        {formatTime(first.timestamp, zone)} ({zone})
        {untimed > 0 && `. Not drawn: ${counted(untimed, "record")} with no usable timestamp`}
      </p>
      <ul className={styles.names}>
        {lanes.map(({ topic, count }) => (
          <li key={topic}>
            <Clipped>{topic}</Clipped> <span className="soft">{formatCount(count)}</span>
          </li>
        ))}
      </ul>
      <div aria-hidden className={styles.plot}>
        <svg viewBox={`0 0 100 ${lanes.length}`} preserveAspectRatio="none">
          {ticks.map(({ time }) => (
            <path key={time} d={`M${percent(time)} 0V${lanes.length}`} />
          ))}
          {lanes.map(({ topic }, lane) => (
            <path key={topic} d={`M0 ${lane + 0.5}H100`} />
          ))}
          {marks.length <= mostJoined && (
            <polyline
              points={marks
                .map(({ step, lane }) => `${percent(step.row.timestamp)},${lane + 0.5}`)
                .join(" ")}
            />
          )}
        </svg>
        {marks.map(({ step, lane }) => (
          <Link
            key={step.id}
            to={linkOf(step)}
            tabIndex={-1}
            title={`${step.row.topic}, ${formatTime(step.row.timestamp, zone)}`}
            style={{
              left: `${percent(step.row.timestamp)}%`,
              top: `${((lane + 0.5) / lanes.length) * 100}%`,
            }}
          />
        ))}
      </div>
      <div className={styles.axis}>
        <Axis from={from} to={to} zone={zone} />
      </div>
    </section>
  );
}
