import { ChevronDown } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { classes } from "../../lib/classes";
import { counted, formatCount } from "../../lib/format";
import { Button, Checkbox, Field, Input } from "../../ui/controls";
import { useMessages } from "../context";
import { Control } from "./Control";
import { Panel, usePanel } from "./Panel";
import { parsePartitions, spellPartitions } from "./partitionList";
import styles from "./Partitions.module.css";

const steps = new Map([
  ["ArrowDown", 1],
  ["ArrowUp", -1],
  ["PageDown", 10],
  ["PageUp", -10],
  ["End", Infinity],
  ["Home", -Infinity],
]);

/** The partitions' checkboxes. They are one stop for Tab, however many, and the arrow keys move among them. */
function List({ onChange }: { onChange: (ids: number[]) => void }) {
  const { topic, draft } = useMessages();
  const [current, setCurrent] = useState(0);
  const chosen = new Set(draft.partitions);
  const move = (event: KeyboardEvent) => {
    const step = steps.get(event.key);
    if (!step) return;
    event.preventDefault();
    const boxes = event.currentTarget.querySelectorAll("input");
    boxes[Math.max(0, Math.min(boxes.length - 1, current + step))]?.focus();
  };
  const toggle = (id: number, on: boolean) =>
    onChange(
      on ? [...chosen, id].sort((a, b) => a - b) : draft.partitions.filter((each) => each !== id),
    );
  return (
    <div role="group" aria-label="All partitions" className={styles.list} onKeyDown={move}>
      {topic.partitions.map(({ id, start, end }, index) => (
        <Checkbox
          key={id}
          className={styles.partition}
          tabIndex={index === current ? 0 : -1}
          checked={chosen.has(id)}
          onFocus={() => setCurrent(index)}
          onChange={(on) => toggle(id, on)}
        >
          Partition {id}{" "}
          <span className={styles.records}>
            {start === null || end === null
              ? "unavailable"
              : `${end > start ? "≤ " : ""}${counted(end - start, "record")}`}
          </span>
        </Checkbox>
      ))}
    </div>
  );
}

export function Partitions() {
  const {
    topic,
    draft: { partitions },
    edit,
  } = useMessages();
  const panel = usePanel("partitions");
  const count = topic.partitions.length;
  /** What is in the box, from the first keystroke until the panel closes or a tick changes. */
  const [typed, setTyped] = useState<string>();
  if (!panel.open && typed !== undefined) setTyped(undefined);
  const isBad = typed !== undefined && !parsePartitions(typed, count);

  const type = (text: string) => {
    setTyped(text);
    const ids = parsePartitions(text, count);
    if (ids) edit({ partitions: ids });
  };
  const choose = (ids: number[]) => {
    setTyped(undefined);
    edit({ partitions: ids });
  };

  const spelt = spellPartitions(partitions);
  const summary =
    spelt.length > 12
      ? `${formatCount(partitions.length)} of ${formatCount(count)}`
      : spelt || "All";
  const trigger = (
    <Button className={styles.trigger} data-invalid={panel.invalid}>
      Partitions <span className={classes(styles.chosen, "truncate")}>{summary}</span>
      <ChevronDown />
    </Button>
  );
  const all = (
    <Button small variant="quiet" onClick={() => choose([])}>
      Read all
    </Button>
  );
  return (
    <Control place="partitions" quiet={panel.open}>
      <Panel
        state={panel}
        label="Partitions"
        trigger={trigger}
        blocked={isBad}
        hint={all}
        className={styles.panel}
      >
        <Field
          label="Numbers"
          hint="With none chosen, all are read."
          error={isBad ? `Enter numbers or ranges from 0 to ${count - 1}.` : panel.refusal?.text}
        >
          <Input
            placeholder="Such as 0, 2, 4-7"
            value={typed ?? spelt}
            onChange={(event) => type(event.target.value)}
          />
        </Field>
        <List onChange={choose} />
      </Panel>
    </Control>
  );
}
