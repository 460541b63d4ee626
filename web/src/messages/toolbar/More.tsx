import { Button, Checkbox, Field, Input } from "../../ui/controls";
import { useMessages } from "../context";
import { Control } from "./Control";
import styles from "./More.module.css";
import { Count, Panel, usePanel } from "./Panel";

export function More() {
  const {
    draft: { key, uncommitted, noIndex },
    edit,
  } = useMessages();
  const panel = usePanel("more");
  const count = Number(key !== "") + Number(uncommitted) + Number(noIndex);
  const trigger = (
    <Button variant="quiet" className={styles.trigger} data-invalid={panel.invalid}>
      More {count > 0 && <Count of={count} />}
    </Button>
  );
  return (
    <Control place="more" quiet={panel.open} atEnd>
      <Panel
        state={panel}
        label="More options"
        trigger={trigger}
        align="end"
        className={styles.panel}
      >
        <Field
          label="Exact key"
          hint="The whole key, in its exact case."
          error={panel.refusal?.text}
        >
          <Input
            className="mono"
            value={key}
            onChange={(event) => edit({ key: event.target.value })}
          />
        </Field>
        <Checkbox checked={uncommitted} onChange={(to) => edit({ uncommitted: to })}>
          Include uncommitted records
        </Checkbox>
        <p className={styles.note}>Those of aborted and open transactions.</p>
        <Checkbox checked={noIndex} onChange={(to) => edit({ noIndex: to })}>
          Scan without the index
        </Checkbox>
      </Panel>
    </Control>
  );
}
