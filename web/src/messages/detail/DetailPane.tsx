import { Link2, X } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { explain } from "../../api/problem";
import { useZone } from "../../lib/preferences";
import { Button, IconButton } from "../../ui/controls";
import { Loading, Notice } from "../../ui/feedback";
import { PickButton, PickNotice, type Picking } from "../compare/Picking";
import { useMessages } from "../context";
import type { Position } from "../link";
import { idOf } from "../read";
import { useCopyLink } from "../shown";
import { describePosition, describeTime } from "./describe";
import styles from "./DetailPane.module.css";
import { Headers } from "./Headers";
import { Part, type View } from "./Part";
import { type Side, useSelection } from "./record";
import { Resizer } from "./Resizer";

/** From this width on, a line of the hex dump has room for 16 bytes. */
const roomyWidth = 560;

/** Closes on Escape, and gives the focus back to where the record was chosen. */
function useClosing(position: Position) {
  const { select } = useMessages();
  const pane = useRef<HTMLElement>(null);
  const opener = useRef<Element>(null);
  useEffect(() => {
    if (!pane.current?.contains(document.activeElement)) opener.current = document.activeElement;
  }, [position]);

  const close = () => {
    const chosenAt =
      opener.current?.isConnected && opener.current !== document.body
        ? opener.current
        : document.querySelector("[role=grid]");
    if (chosenAt instanceof HTMLElement) chosenAt.focus({ preventScroll: true });
    select(undefined);
  };
  const onKeyDown = useEffectEvent(({ key, target, defaultPrevented }: KeyboardEvent) => {
    const isTyping =
      target instanceof Element &&
      target.closest("input:not([type=checkbox]), [contenteditable], [role=dialog]");
    if (key === "Escape" && !defaultPrevented && !isTyping) close();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
  return { pane, close };
}

function Pane({
  position,
  width,
  onResize,
  picking,
}: {
  position: Position;
  width: number;
  onResize: (width: number) => void;
  picking: Picking;
}) {
  const zone = useZone();
  const [views, setViews] = useState<Record<Side, View>>({ key: "Tree", value: "Tree" });
  const selection = useSelection(position, Object.values(views).includes("Hex"));
  const { record, error } = selection;
  const { pane, close } = useClosing(position);
  const copyLink = useCopyLink();

  return (
    <aside ref={pane} aria-label="Record" className={styles.pane} style={{ width }}>
      <div className={styles.top}>
        <div className="grow">
          <h2>{describePosition(position)}</h2>
          <p className={styles.facts}>{record && describeTime(record.timestamp, zone)}</p>
        </div>
        <PickButton position={position} {...picking} />
        <IconButton small icon={Link2} label="Copy link" onClick={copyLink} />
        <IconButton small icon={X} label="Close" onClick={close} />
      </div>
      <PickNotice position={position} {...picking} />
      {error && (
        <div className={styles.failure}>
          <Notice
            tone="danger"
            actions={
              <Button small onClick={() => void selection.load().catch(() => {})}>
                Try again
              </Button>
            }
          >
            The {record && "whole "}record could not be loaded. {explain(error)}
          </Notice>
        </div>
      )}
      {record ? (
        <div
          className={styles.parts}
          key={`${idOf(record)} ${record.keySerde} ${record.valueSerde}`}
        >
          {(["key", "value"] as const).map((side) => (
            <Part
              key={side}
              side={side}
              record={record}
              selection={selection}
              wanted={views[side]}
              onView={(view) => setViews({ ...views, [side]: view })}
              hexWidth={width < roomyWidth ? 8 : 16}
            />
          ))}
          <Headers headers={record.headers} selection={selection} />
        </div>
      ) : (
        !error && <Loading />
      )}
      <Resizer width={width} onResize={onResize} />
    </aside>
  );
}

export function DetailPane() {
  const { selected } = useMessages();
  const [width, setWidth] = useState(440);
  const [picked, pick] = useState<Position>();
  return (
    selected && (
      <Pane position={selected} width={width} onResize={setWidth} picking={{ picked, pick }} />
    )
  );
}
