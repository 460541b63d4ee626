import { EyeOff } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "../../ui/feedback";
import { Tooltip } from "../../ui/overlays";
import type { Condition } from "../condition";
import { useAddCondition } from "./conditions";
import styles from "./pieces.module.css";
import { useLoneClick } from "./useLoneClick";
import { clipped } from "../../lib/visible";

export function MaskBadge({ rule }: { rule: string | undefined }) {
  return rule === undefined ? null : (
    <Badge tone="warning" icon={EyeOff}>
      Masked by {rule}
    </Badge>
  );
}

/** Null and empty are set in a style of their own, which no text can have. */
export function Content({ text, most }: { text: string | null; most: number }) {
  if (text) return <bdi className={styles.text}>{clipped(text, most)}</bdi>;
  return <span className={styles.absent}>{text === null ? "<null>" : "empty"}</span>;
}

/** Text that adds `condition` to the toolbar when clicked, if there is a condition. */
export function Findable({
  condition,
  children,
}: {
  condition: Condition | undefined;
  children: ReactNode;
}) {
  const adding = useLoneClick(useAddCondition());
  if (!condition) return <span className={styles.field}>{children}</span>;
  return (
    <Tooltip text="Add as a condition">
      <button type="button" className={styles.field} {...adding(condition)}>
        {children}
      </button>
    </Tooltip>
  );
}
