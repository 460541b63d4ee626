import { classes } from "../../lib/classes";
import { formatCount } from "../../lib/format";
import { useZone } from "../../lib/preferences";
import { visible } from "../../lib/visible";
import { Select } from "../../ui/controls";
import { Badge } from "../../ui/feedback";
import styles from "./Chart.module.css";
import { bucketLength, isTime } from "./grouping";
import type { Groups } from "./groups";
import { amountOf, type Measure, nameOf, scaleOf, seriesOf } from "./series";
import { shortAmount, TimePlot } from "./TimePlot";

const mostColumns = 12;

function Columns({ grouping, groups, measure }: Groups & { measure: Measure }) {
  const zone = useZone();
  const drawn = groups.slice(0, mostColumns);
  const { depth } = scaleOf(drawn.map((group) => amountOf(group, measure) ?? 0));
  return (
    <div className={styles.columns}>
      {drawn.map((group, at) => {
        const amount = amountOf(group, measure);
        const name = nameOf(group, grouping.by, zone);
        const [top, bottom] = [Math.max, Math.min].map((end) => depth(end(0, amount ?? 0)));
        return (
          <div key={at} className={styles.column} title={name}>
            <div className={styles.track}>
              <div style={{ top: `${top}%`, bottom: `${100 - bottom!}%` }}>
                <span>{amount === undefined ? "–" : shortAmount(amount)}</span>
              </div>
            </div>
            <span className="truncate">{name}</span>
          </div>
        );
      })}
    </div>
  );
}

interface GroupChartProps extends Groups {
  shortfall: string;
  /** The statistic to draw. With one that the groups lack, it draws the count. */
  chosen: string;
  choose: (stat: string) => void;
}

/** The groups over time if a target is one, and otherwise the largest side by side. The table has the same figures. */
export function GroupChart({ grouping, groups, shortfall, chosen, choose }: GroupChartProps) {
  const zone = useZone();
  const { by, stats } = grouping;
  const measure = stats.includes(chosen) ? stats.indexOf(chosen) : "count";
  const time = by.find(isTime);
  const { series = [], omitted = 0 } = time ? seriesOf({ grouping, groups }, measure, zone) : {};
  const measured = measure === "count" ? "Count" : visible(chosen);
  const byWhat = `by ${visible(by.join(", "))}`;
  const limited = time
    ? omitted > 0 && `without ${formatCount(omitted)} smaller series`
    : groups.length > mostColumns && `the first ${mostColumns} rows`;
  return (
    <figure aria-label="Chart" className={styles.chart}>
      <figcaption className={styles.caption}>
        {stats.length > 0 ? (
          <Select
            aria-label="Chart of"
            value={measure === "count" ? "" : chosen}
            options={[["", "Count"], ...stats.map((stat) => [stat, visible(stat)] as const)]}
            onChange={choose}
          />
        ) : (
          <strong>Count</strong>
        )}
        <span className="truncate">{[byWhat, limited].filter(Boolean).join(" · ")}</span>
        {shortfall && <Badge tone="warning">{shortfall}</Badge>}
        {by.length > 1 && (
          <span className={styles.legend}>
            {series.map(({ name }, at) => (
              <span
                key={at}
                className={classes("truncate", styles.key)}
                data-series={at}
                title={name}
              >
                {name}
              </span>
            ))}
          </span>
        )}
      </figcaption>
      <div role="img" aria-label={`${measured} ${byWhat}`} className={styles.plot}>
        {time ? (
          <TimePlot series={series} length={bucketLength(time)} stacked={measure === "count"} />
        ) : (
          <Columns grouping={grouping} groups={groups} measure={measure} />
        )}
      </div>
    </figure>
  );
}
