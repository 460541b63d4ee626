import type { LucideIcon } from "lucide-react";
import { type ReactNode, useRef } from "react";
import type { Api } from "../../api/types";
import { classes } from "../../lib/classes";
import { counted, formatSize } from "../../lib/format";
import { Button } from "../../ui/controls";
import { Badge, Spinner, type Tone } from "../../ui/feedback";
import { Progress } from "./Progress";
import styles from "./ReadStatus.module.css";

/** A label, a tone and an icon. With no icon, a spinner is shown. */
export type State = [string, Tone, LucideIcon?];

function paceOf({ scanned, bytes, seconds }: Api["Counts"], running: boolean): string {
  if (seconds === 0) return "";
  const rate =
    scanned > 0 &&
    (running || seconds >= 0.2) &&
    `${counted(Math.round(scanned / seconds), "record")}/s`;
  const time = seconds < 1 ? `${Math.ceil(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
  return [bytes !== null && formatSize(bytes), time, rate].filter(Boolean).join(" · ");
}

interface StripProps {
  /** What it is the status of. */
  name: string;
  state: State;
  counts: string;
  pace?: Api["Counts"];
  /** The counts still change, so they are not announced. */
  running: boolean;
  /** The search has been changed since it ran. */
  edited?: boolean;
  /** For work that is under way and has an end. */
  progress?: { share: number; stop: () => void };
  notices: ReactNode;
  /** Goes after the counts. */
  children?: ReactNode;
}

/** The line under the toolbar, and its notices. */
export function Strip(props: StripProps) {
  const { name, state, counts, pace, running, edited, progress, notices, children } = props;
  const [label, tone, Icon] = state;
  const strip = useRef<HTMLElement>(null);
  return (
    // The strip takes the focus, as its buttons disappear once they are pressed.
    <section
      ref={strip}
      aria-label={`${name} status`}
      tabIndex={-1}
      className={styles.status}
      onClick={({ target }) => target instanceof HTMLButtonElement && strip.current?.focus()}
    >
      <div className={styles.strip}>
        <span className={classes(styles.state, styles[tone])}>
          {Icon ? <Icon /> : <Spinner />}
          {label}
        </span>
        <span className={styles.counts}>{counts}</span>
        {children}
        {edited && counts && <Badge tone="warning">From the last Run, before your changes</Badge>}
        <span className={classes(styles.pace, "truncate")}>{pace && paceOf(pace, running)}</span>
        {progress && (
          <>
            <Button small onClick={progress.stop}>
              Stop
            </Button>
            <Progress label={name} share={progress.share} className={styles.edge} />
          </>
        )}
      </div>
      <p role="status" className="for-screen-readers">
        {running || !counts ? label : `${label}: ${counts}`}
      </p>
      {notices}
    </section>
  );
}
