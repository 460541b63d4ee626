import { Check, CircleAlert, CircleStop, type LucideIcon, TriangleAlert } from "lucide-react";
import { explain } from "../../api/problem";
import { classes } from "../../lib/classes";
import { counted, formatCount } from "../../lib/format";
import { useZone } from "../../lib/preferences";
import { formatTime } from "../../lib/time";
import { ceilingText } from "../../messages/status/flaws";
import { IndexNotices } from "../../messages/status/IndexNotices";
import { Progress } from "../../messages/status/Progress";
import strip from "../../messages/status/ReadStatus.module.css";
import { skippedClause } from "../../messages/status/skips";
import { Button } from "../../ui/controls";
import { Notice, Spinner, type Tone } from "../../ui/feedback";
import { mostMatches } from "./lookup";
import { omissionsOf } from "./omissions";
import type { Timeline } from "./timeline";
import styles from "./Timeline.module.css";
import type { TimelineRun } from "./useTimeline";

/** The label, tone and icon of the state. With no icon, a spinner is shown. */
function stateOf({ phase, end }: Timeline): [string, Tone, LucideIcon?] {
  if (phase === "running") return ["Searching", "info"];
  if (phase === "failed") return ["Failed", "danger", CircleAlert];
  if (phase === "stopped") return ["Stopped before the end", "warning", CircleStop];
  if (!end?.complete) return ["The search was not whole", "warning", TriangleAlert];
  return ["Reached the end", "success", Check];
}

function countsOf({ start, progress, end, rows }: Timeline): string {
  const counts = end ?? progress;
  if (!start || !counts) return "";
  const matches = end ? `${counted(rows.length, "match", "matches")} in ` : "";
  return `${matches}${counted(counts.scanned, "record")} scanned, from ${counted(start.topics.length, "topic")}${skippedClause(counts)}`;
}

interface StatusProps extends TimelineRun {
  /** Looks for the same text as a whole word. */
  seekWords: () => void;
}

function Notices({ timeline, lifted, runAgain, seekWords }: StatusProps) {
  const { start, progress, end, error } = timeline;
  const omissions = end ? omissionsOf(end) : [];
  const masked = start?.topics.filter(({ masks }) => masks.length > 0).map(({ name }) => name);
  const lift = !lifted && (
    <Button small onClick={() => runAgain(true)}>
      Search without ceilings
    </Button>
  );
  return (
    <div className={strip.notices}>
      {error && <Notice tone="danger">{explain(error)}</Notice>}
      {(end?.stop === "scan-ceiling" || end?.stop === "time-ceiling") && (
        <Notice tone="warning" actions={lift}>
          {ceilingText(start, end)} Records may be missing anywhere in the timeline.
          {lifted && " This server allows no more, so choose a shorter period."}
        </Notice>
      )}
      {end?.stop === "limit" && (
        <Notice tone="warning">
          Only the oldest {formatCount(mostMatches)} matches are shown. Type more of the id, or
          choose a shorter period.
        </Notice>
      )}
      {omissions.length > 0 && (
        <Notice tone="warning">
          <ul aria-label="Omissions" tabIndex={0} className={styles.remarks}>
            {omissions.map((omission, place) => (
              <li key={place}>{omission}</li>
            ))}
          </ul>
        </Notice>
      )}
      {end && masked && masked.length > 0 && (
        <Notice>
          <p tabIndex={0} className={styles.remarks}>
            What masks hide was not searched, in {masked.join(", ")}.
          </p>
        </Notice>
      )}
      <IndexNotices
        counts={end ?? progress ?? {}}
        offer={
          <Button small onClick={seekWords}>
            Search for whole words
          </Button>
        }
      />
    </div>
  );
}

/** How the lookup is going, or how it ended and what it missed. */
export function TimelineStatus(run: StatusProps) {
  const { timeline, lifted, stop, runAgain } = run;
  const [state, tone, Icon] = stateOf(timeline);
  const zone = useZone();
  const counts = countsOf(timeline);
  const isRunning = timeline.phase === "running";
  return (
    <section aria-label="Search status" className={strip.status}>
      <div className={classes(strip.strip, styles.strip)}>
        <span className={classes(strip.state, strip[tone])}>
          {Icon ? <Icon /> : <Spinner />}
          {state}
        </span>
        <span className="grow truncate">{counts}</span>
        {timeline.endedAt && (
          <span className="soft">As of {formatTime(timeline.endedAt, zone).slice(11, 19)}</span>
        )}
        <Button small onClick={isRunning ? stop : () => runAgain(lifted)}>
          {isRunning ? "Stop" : "Search again"}
        </Button>
        {isRunning && (
          <Progress label="Search" share={timeline.progress?.share ?? 0} className={strip.edge} />
        )}
      </div>
      <p role="status" className="for-screen-readers">
        {isRunning || !counts ? state : `${state}: ${counts}`}
      </p>
      <Notices {...run} />
    </section>
  );
}
