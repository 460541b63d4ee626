import { classes } from "../../lib/classes";
import styles from "./Progress.module.css";

/** `share` is from 0 to 1. */
export function Progress({
  label,
  share,
  className,
}: {
  label: string;
  share: number;
  className?: string;
}) {
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={Math.floor(share * 100)}
      className={classes(styles.track, className)}
    >
      <div style={{ scale: `${share} 1` }} />
    </div>
  );
}
