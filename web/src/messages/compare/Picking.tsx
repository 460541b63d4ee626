import { GitCompareArrows } from "lucide-react";
import { Button, IconButton } from "../../ui/controls";
import { Notice } from "../../ui/feedback";
import { describePosition } from "../detail/describe";
import type { Position } from "../link";
import { idOf } from "../read";
import styles from "./Compare.module.css";
import { CompareButton } from "./CompareButton";

/** The record that waits for another to be compared with. It outlasts the read that it came from. */
export interface Picking {
  picked: Position | undefined;
  pick: (position: Position | undefined) => void;
}

/** `position` is the record in the detail pane. */
type PickProps = Picking & { position: Position };

const isPicked = ({ picked, position }: PickProps) =>
  picked !== undefined && idOf(picked) === idOf(position);

export function PickButton(props: PickProps) {
  return (
    <IconButton
      small
      icon={GitCompareArrows}
      label="Compare with another record"
      aria-pressed={isPicked(props)}
      onClick={() => props.pick(isPicked(props) ? undefined : props.position)}
    />
  );
}

export function PickNotice(props: PickProps) {
  const { picked, pick, position } = props;
  if (!picked) return null;
  const actions = (
    <>
      {!isPicked(props) && <CompareButton first={picked} second={position} />}
      <Button small variant="quiet" onClick={() => pick(undefined)}>
        Cancel
      </Button>
    </>
  );
  return (
    <div className={styles.picked}>
      <Notice actions={actions}>
        {isPicked(props) ? "Now open the other record." : `Picked: ${describePosition(picked)}`}
      </Notice>
    </div>
  );
}
