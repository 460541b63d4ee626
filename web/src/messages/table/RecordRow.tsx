import { memo } from "react";
import { classes } from "../../lib/classes";
import { formatTime } from "../../lib/time";
import { Checkbox } from "../../ui/controls";
import type { Span } from "../narrow/match";
import { idOf, type Row } from "../read";
import { FieldCell, PartCell } from "./cells";
import { fieldsOf } from "./fields";
import styles from "./Grid.module.css";
import type { Layout } from "./layout";

interface Props {
  row: Row;
  /** The row's index among the shown rows. */
  index: number;
  layout: Layout;
  /** Set during a fast scroll, when the value is drawn without syntax colours. */
  hurried: boolean;
  columns: readonly string[];
  zone: string;
  /** The keyboard acts on this row. */
  current: boolean;
  /** The detail pane shows this row. */
  open: boolean;
  chosen: boolean;
  keySpans?: Span[];
  valueSpans?: Span[];
}

export const elementIdOf = (row: Row) => `record-${idOf(row)}`;

/** One record in the table. The grid handles its clicks. */
export const RecordRow = memo(function RecordRow({
  row,
  index,
  layout,
  hurried,
  columns,
  zone,
  current,
  open,
  chosen,
  keySpans,
  valueSpans,
}: Props) {
  const time = formatTime(row.timestamp, zone);
  return (
    <div
      role="row"
      id={elementIdOf(row)}
      data-id={idOf(row)}
      aria-rowindex={index + 2}
      aria-selected={open}
      className={classes(styles.row, current && styles.current, chosen && styles.chosen)}
    >
      <div role="gridcell" className={styles.choice}>
        <Checkbox
          aria-label={`Choose ${idOf(row)}`}
          tabIndex={-1}
          checked={chosen}
          onChange={() => {}}
        />
      </div>
      <div role="gridcell" className={styles.fact} title={layout.compact ? time : undefined}>
        {time.includes(" ") ? time.slice(...layout.time) : time}
      </div>
      <div role="gridcell" className={styles.count}>
        {row.partition}
      </div>
      <div role="gridcell" className={styles.count}>
        {row.offset}
      </div>
      <PartCell row={row} side="key" room={layout.room.key} spans={keySpans} />
      {fieldsOf(row, columns).map((field, place) => (
        <FieldCell key={place} field={field} room={layout.room.fields[place]!} />
      ))}
      <PartCell
        row={row}
        side="value"
        room={layout.room.value}
        spans={valueSpans}
        hurried={hurried}
      />
    </div>
  );
});
