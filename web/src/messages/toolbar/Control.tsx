import type { ReactNode } from "react";
import { classes } from "../../lib/classes";
import { FieldError } from "../../ui/controls";
import styles from "./Control.module.css";
import { type Place, refusalId, useRefusal } from "./refusals";

interface ControlProps {
  place: Place;
  /** Hides the refusal, while an open panel shows it instead. */
  quiet?: boolean;
  /** The control is near the right edge, so its refusal runs to the left. */
  atEnd?: boolean;
  children: ReactNode;
}

/** A part of the toolbar, with its refusal under it. */
export function Control({ place, quiet, atEnd, children }: ControlProps) {
  const { refusal } = useRefusal(place);
  return (
    <div className={styles.cell} data-testid={`control-${place}`}>
      {children}
      {refusal && !quiet && (
        <div className={classes(styles.refusal, atEnd && styles.end)}>
          <FieldError id={refusalId}>{refusal.text}</FieldError>
        </div>
      )}
    </div>
  );
}

/** One frame around `children`. Each has its own accessible name, so `label` is only for the eye. */
export function Joined({
  label,
  invalid,
  className,
  children,
}: {
  label?: string;
  invalid?: boolean;
  className?: string;
  children: ReactNode;
}) {
  return (
    <div className={classes(styles.joined, className)} data-invalid={invalid}>
      {label && (
        <span aria-hidden className={styles.label}>
          {label}
        </span>
      )}
      {children}
    </div>
  );
}
