import { classes } from "../../lib/classes";
import { Button } from "../../ui/controls";
import { Notice } from "../../ui/feedback";
import { isCeiling } from "../read";
import { ceilingText, flawsOf } from "../status/flaws";
import styles from "./Caveats.module.css";
import type { Asked } from "./useAnswer";

interface CaveatsProps {
  asked: Asked<unknown>;
  /** Flaws that are shown right beside it already. */
  known?: string[];
  className?: string;
}

/** Why a summary is missing or is not whole, and the ways on. Whatever shows a summary shows these. */
export function Caveats({ asked, known = [], className }: CaveatsProps) {
  const { answer, error, again, lift } = asked;
  const button = (label: string, act?: () => void) =>
    act && (
      <Button small onClick={act}>
        {label}
      </Button>
    );
  const flaws = answer ? flawsOf(answer.end).filter((flaw) => !known.includes(flaw)) : [];
  return (
    <div className={classes(styles.caveats, className)}>
      {error && (
        <Notice tone="danger" actions={button("Count again", again)}>
          Nothing was counted. {error.message}
        </Notice>
      )}
      {answer && isCeiling(answer.end.stop) && (
        <Notice tone="warning" actions={button("Count without ceilings", lift)}>
          {ceilingText(answer.start, answer.end)} These counts are of only a part of the range.
          {!lift && " This server allows no more at a time."}
        </Notice>
      )}
      {flaws.map((flaw) => (
        <Notice key={flaw} tone="warning">
          {flaw}
        </Notice>
      ))}
    </div>
  );
}
