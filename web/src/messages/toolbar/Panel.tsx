import { type ReactNode, useState } from "react";
import { classes } from "../../lib/classes";
import { Button } from "../../ui/controls";
import { Popover } from "../../ui/overlays";
import { useMessages } from "../context";
import { onEnter } from "./keys";
import styles from "./Panel.module.css";
import { type Place, useRefusal } from "./refusals";

/** A panel opens for a refusal of its own, and closes once a read that it started is not refused for it. */
export function usePanel(place: Place) {
  const { run, starting } = useMessages();
  const { refusal, invalid, marks } = useRefusal(place);
  const [open, setOpen] = useState(false);
  const [shown, setShown] = useState(refusal);
  const [applied, setApplied] = useState(false);
  if (refusal !== shown) {
    setShown(refusal);
    if (refusal) setOpen(true);
  }
  if (applied && !starting) {
    setApplied(false);
    setOpen(invalid);
  }
  const apply = () => {
    setApplied(true);
    run();
  };
  return { open, setOpen, apply, refusal, invalid, marks };
}

interface PanelProps {
  state: ReturnType<typeof usePanel>;
  label: string;
  trigger: ReactNode;
  align?: "start" | "end";
  /** Goes beside Apply. */
  hint?: ReactNode;
  /** The panel holds something that the draft could not take, so it starts no read. */
  blocked?: boolean;
  className?: string;
  children: ReactNode;
}

/** A popover that edits the draft as the user types. Apply, or Enter, starts a read. */
export function Panel({
  state: { open, setOpen, apply },
  hint,
  blocked,
  align = "start",
  className,
  children,
  ...rest
}: PanelProps) {
  const submit = () => !blocked && apply();
  return (
    <Popover
      open={open}
      onOpenChange={setOpen}
      align={align}
      onKeyDown={onEnter(submit)}
      className={classes(styles.panel, className)}
      {...rest}
    >
      {children}
      <div className={styles.footer}>
        <p>{hint}</p>
        <Button variant="primary" disabled={blocked} onClick={apply}>
          Apply
        </Button>
      </div>
    </Popover>
  );
}

/** How many things are set behind a button. */
export function Count({ of }: { of: number }) {
  return (
    <span className={styles.count} data-set={of > 0}>
      {of}
    </span>
  );
}
