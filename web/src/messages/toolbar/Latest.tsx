import { Tooltip } from "../../ui/overlays";
import { useMessages } from "../context";
import { Control } from "./Control";
import styles from "./Latest.module.css";
import { useRefusal } from "./refusals";

export function Latest() {
  const {
    draft: { latest, stop },
    run,
  } = useMessages();
  const { marks } = useRefusal("latest");
  const follows = stop === "follow";
  const hint = follows
    ? "Not while following"
    : "Only each key's last record, and no deleted keys. The filter sees only that record.";
  return (
    <Control place="latest">
      <Tooltip text={hint}>
        <label className={styles.latest}>
          <input
            type="checkbox"
            role="switch"
            checked={latest && !follows}
            disabled={follows}
            onChange={(event) => run({ latest: event.target.checked })}
            {...marks}
          />
          Latest per key
        </label>
      </Tooltip>
    </Control>
  );
}
