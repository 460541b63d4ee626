import {
  Check,
  CircleAlert,
  CircleDashed,
  CircleStop,
  type LucideIcon,
  Pause,
  Radio,
  TriangleAlert,
} from "lucide-react";
import { useRef } from "react";
import { classes } from "../../lib/classes";
import { counted, formatSize } from "../../lib/format";
import { Button } from "../../ui/controls";
import { Badge, Spinner, type Tone } from "../../ui/feedback";
import { useMessages, useRead } from "../context";
import { isFiltered } from "../draft";
import type { Read } from "../read";
import { useShownSearch } from "../shown";
import { Notices } from "./Notices";
import { Progress } from "./Progress";
import { countedRows, leftOlderRecords } from "./range";
import styles from "./ReadStatus.module.css";

/** The label, tone and icon of a read's state. With no icon, a spinner is shown. */
function stateOf(read: Read, starting: boolean): [string, Tone, LucideIcon?] {
  const { phase, search, end } = read;
  if (starting) return ["Starting", "info"];
  if (phase === "idle") return ["Not run", "neutral", CircleDashed];
  if (read.silent) return ["No answer", "warning", TriangleAlert];
  if (phase === "running" && search.follow) return ["Live", "success", Radio];
  if (phase === "running") return [isFiltered(search) ? "Searching" : "Reading", "info"];
  if (phase === "paused") return ["Paused", "neutral", Pause];
  if (phase === "failed") return ["Failed", "danger", CircleAlert];
  if (phase === "ended" && end?.stop === "limit")
    return ["Reached the limit", "neutral", CircleStop];
  if (phase === "stopped" || end?.stop !== "end")
    return ["Stopped before the end", "warning", CircleStop];
  if (!end.complete) return ["Ended with gaps", "warning", TriangleAlert];
  if (!leftOlderRecords(read)) return ["Reached the end", "success", Check];
  return isFiltered(search)
    ? ["Searched only the most recent", "neutral", CircleStop]
    : ["Read the most recent", "success", Check];
}

function countsOf({ search, matched, scanned }: Read): string {
  return (
    countedRows(matched, search) +
    (isFiltered(search) ? ` in ${counted(scanned, "record")} scanned` : "")
  );
}

function paceOf({ search, phase, scanned, bytes, seconds }: Read): string {
  if (search.follow || seconds === 0) return "";
  const rate =
    scanned > 0 &&
    (phase === "running" || seconds >= 0.2) &&
    `${counted(Math.round(scanned / seconds), "record")}/s`;
  const time = seconds < 1 ? `${Math.ceil(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
  return [bytes !== null && formatSize(bytes), time, rate].filter(Boolean).join(" · ");
}

/** How the read is going, or how it ended. */
export function ReadStatus() {
  const { reader, starting } = useMessages();
  const { edited } = useShownSearch();
  const read = useRead();
  const strip = useRef<HTMLElement>(null);
  const { phase, search, canResume, dropped } = read;
  const [state, tone, Icon] = stateOf(read, starting);
  const bounded = starting || (phase === "running" && !search.follow);
  const more =
    phase === "stopped"
      ? "Continue"
      : phase === "ended" && read.end?.stop === "limit" && "Load more";
  const counts = starting || phase === "idle" ? "" : countsOf(read);
  return (
    // The strip takes the focus, as its buttons disappear once they are pressed.
    <section
      ref={strip}
      aria-label="Read status"
      tabIndex={-1}
      className={styles.status}
      onClick={({ target }) => target instanceof HTMLButtonElement && strip.current?.focus()}
    >
      <div className={styles.strip}>
        <span className={classes(styles.state, styles[tone])}>
          {Icon ? <Icon /> : <Spinner />}
          {state}
        </span>
        <span>{counts}</span>
        {dropped > 0 && (
          <span className={styles.warning}>
            Dropped the oldest {counted(dropped, "row")} to make room
          </span>
        )}
        {canResume && more && (
          <Button small onClick={() => reader.resume()}>
            {more}
          </Button>
        )}
        {edited && counts && <Badge tone="warning">From the last Run, before your changes</Badge>}
        <span className={classes(styles.pace, "truncate")}>{!starting && paceOf(read)}</span>
        {bounded && (
          <Button small onClick={() => reader.halt()}>
            Stop
          </Button>
        )}
        {bounded && (
          <Progress label="Read" share={starting ? 0 : (read.share ?? 0)} className={styles.edge} />
        )}
      </div>
      <p role="status" className="for-screen-readers">
        {phase === "running" || !counts ? state : `${state}: ${counts}`}
      </p>
      <Notices read={read} />
    </section>
  );
}
