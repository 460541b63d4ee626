import { useMemo, useRef } from "react";
import { useZone } from "../../lib/preferences";
import { formatTime } from "../../lib/time";
import { clipped } from "../../lib/visible";
import { highlights } from "../../messages/narrow/match";
import { compile } from "../../messages/narrow/pattern";
import { PartLine } from "../../messages/table/cells";
import { Badge } from "../../ui/feedback";
import { type Column, List } from "../../ui/List";
import { useSize } from "../../ui/useSize";
import type { Lookup } from "./lookup";
import { formatGap, type Step } from "./steps";
import styles from "./Timeline.module.css";

const characterWidth = 7.2;
const keyWidth = 110;
/** All but the value's column, with the space between them. */
const otherWidths = 770;

function columnsFor(text: string, word: boolean, zone: string, width: number): Column<Step>[] {
  const pattern = compile({ mode: "contains", text, anywhere: true, word });
  const spansIn = (part: string | null) => (pattern && part ? highlights(pattern, part) : []);
  const part = ({ row }: Step, side: "key" | "value", room: number) => (
    <div className={styles.part}>
      <PartLine
        row={row}
        side={side}
        room={Math.floor(room / characterWidth)}
        spans={spansIn(row[side])}
      />
    </div>
  );
  return [
    {
      header: "Time",
      width: 170,
      cell: ({ row }) => (
        <span className="mono">{formatTime(row.timestamp, zone) || "No timestamp"}</span>
      ),
    },
    {
      header: "Gap",
      width: 90,
      kind: "number",
      cell: ({ gap }) => (gap === undefined ? null : `+${formatGap(gap)}`),
    },
    { header: "Topic", width: 180, cell: ({ row }) => row.topic },
    {
      header: "Partition · offset",
      width: 110,
      cell: ({ row }) => `${row.partition} · ${row.offset}`,
    },
    { header: "Key", width: keyWidth, cell: (step) => part(step, "key", keyWidth) },
    {
      header: "Value",
      cell: (step) => {
        const header = step.row.headers.find(({ name, value }) =>
          [name, value].some((each) => spansIn(each).length > 0),
        );
        return (
          <>
            {part(step, "value", Math.max(140, width - otherWidths))}
            {header && <Badge tone="info">In header {clipped(header.name, 16)}</Badge>}
          </>
        );
      },
    },
  ];
}

interface StepListProps {
  steps: Step[];
  lookup: Lookup;
  linkOf: (step: Step) => string;
}

export function StepList({ steps, lookup: { text, word }, linkOf }: StepListProps) {
  const zone = useZone();
  const frame = useRef<HTMLDivElement>(null);
  const { width } = useSize(frame);
  const columns = useMemo(() => columnsFor(text, word, zone, width), [text, word, zone, width]);
  return (
    <div ref={frame} className={styles.steps}>
      <List
        label="Timeline"
        rows={steps}
        columns={columns}
        keyOf={({ id }) => id}
        linkOf={linkOf}
      />
    </div>
  );
}
