import { X } from "lucide-react";
import { Checkbox, IconButton } from "../../ui/controls";
import { useMessages } from "../context";
import { labelOf } from "./fields";
import styles from "./Grid.module.css";
import type { Choice } from "./useChoice";

/** The table's header. Its controls are no tab stops, as Ctrl+A and the Columns button do what they do. */
export function Header({
  zone,
  compact,
  choice,
}: {
  zone: string;
  compact: boolean;
  choice: Choice;
}) {
  const { columns, setColumns } = useMessages();
  return (
    <div role="row" aria-rowindex={1} className={styles.header}>
      <div role="columnheader" className={styles.choice}>
        <Checkbox
          aria-label="Choose all shown"
          tabIndex={-1}
          checked={choice.extent === "all"}
          ref={(box) => {
            if (box) box.indeterminate = choice.extent === "some";
          }}
          onChange={choice.toggleAll}
        />
      </div>
      <div role="columnheader" title={zone} className={styles.fact}>
        Time ({compact ? zone.split("/").at(-1) : zone})
      </div>
      <div role="columnheader" aria-label="Partition" className={styles.count}>
        {compact ? "Part." : "Partition"}
      </div>
      <div role="columnheader" className={styles.count}>
        Offset
      </div>
      <div role="columnheader" className={styles.fact}>
        Key
      </div>
      {columns.map((path, index) => (
        <div key={index} role="columnheader" aria-label={path} className={styles.field}>
          <span title={path} className="truncate">
            {labelOf(path)}
          </span>
          <IconButton
            small
            icon={X}
            label={`Remove the column ${path}`}
            tabIndex={-1}
            onClick={() => setColumns(columns.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div role="columnheader" className={styles.fact}>
        Value
      </div>
    </div>
  );
}
