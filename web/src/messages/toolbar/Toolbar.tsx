import type { KeyboardEvent } from "react";
import { Input } from "../../ui/controls";
import { Notice } from "../../ui/feedback";
import { useMessages } from "../context";
import { Bounds } from "./Bounds";
import { Conditions } from "./Conditions";
import { Control, Joined } from "./Control";
import { FilterBox, FilterNote } from "./FilterBox";
import { isSubmit, onEnter, useShortcut } from "./keys";
import { Latest } from "./Latest";
import { More } from "./More";
import { Partitions } from "./Partitions";
import { useRefusal } from "./refusals";
import { RunButtons } from "./RunButtons";
import { Serdes, SerdeWarning } from "./Serdes";
import styles from "./Toolbar.module.css";

function Limit() {
  const {
    draft: { limit, stop },
    edit,
  } = useMessages();
  const { invalid, marks } = useRefusal("limit");
  const follows = stop === "follow";
  return (
    <Control place="limit">
      <Joined label="Limit" invalid={invalid}>
        <Input
          aria-label="Limit"
          inputMode="numeric"
          className={styles.limit}
          disabled={follows}
          value={follows ? "None" : limit}
          onChange={(event) => edit({ limit: event.target.value })}
          {...marks}
        />
      </Joined>
    </Control>
  );
}

export function Toolbar() {
  const { run } = useMessages();
  const { refusal } = useRefusal("elsewhere");
  useShortcut(isSubmit, () => run());
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    // A panel's keys bubble here too, through its portal.
    if (event.currentTarget.contains(event.target as Node)) onEnter(() => run())(event);
  };
  return (
    <div role="search" aria-label="Records" className={styles.toolbar} onKeyDown={onKeyDown}>
      <div className={styles.filters}>
        <FilterBox />
        <Conditions />
        <RunButtons />
      </div>
      <FilterNote />
      <div className={styles.range}>
        <Partitions />
        <Bounds />
        <Limit />
        <Latest />
        <div className={styles.view}>
          <Serdes />
          <More />
        </div>
      </div>
      <SerdeWarning />
      {refusal && <Notice tone="danger">{refusal.text}</Notice>}
    </div>
  );
}
