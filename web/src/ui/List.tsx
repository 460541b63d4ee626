import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import {
  type CSSProperties,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type Ref,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { Link } from "react-router";
import { classes } from "../lib/classes";
import { formatCount } from "../lib/format";
import styles from "./List.module.css";
import { useHistoryState } from "./useHistoryState";

export interface Column<Row> {
  header: string;
  /** In pixels. The columns without one share what is left. */
  width?: number;
  /** Text is cut to fit, and shown whole on hover. */
  cell: (row: Row) => ReactNode;
  /** Makes the header sort. Rows with null go last. */
  sortBy?: (row: Row) => string | number | null;
  /** Both are aligned to the right. The header of "actions" is only for screen readers. */
  kind?: "number" | "actions";
}

export interface ListHandle {
  /** Moves the focus to the first row. */
  enter: () => void;
  openFirst: () => void;
}

interface Order {
  header: string;
  descending?: boolean;
}

interface ListProps<Row> {
  label: string;
  rows: readonly Row[];
  /** Keep a long list's `rows` and `columns` the same between renders, or it is sorted each time. */
  columns: readonly Column<Row>[];
  keyOf: (row: Row) => string | number;
  /** With `linkOf` or `onOpen`, the first cell is a link or a button, which a click anywhere in the row follows. */
  linkOf?: (row: Row) => string;
  onOpen?: (row: Row) => void;
  /** False for a row that leads nowhere. */
  canOpen?: (row: Row) => boolean;
  /** The key of the row that is shown elsewhere on the screen. */
  current?: string | number;
  /** The sort order until a header is chosen. Without it, the rows are as given. */
  order?: Order;
  /** Shown instead when there are no rows. */
  empty?: ReactNode;
  /** When it changes, the list goes back to its top. */
  resetBy?: string;
  /** The up arrow was pressed in the first row. */
  onLeave?: () => void;
  ref?: Ref<ListHandle>;
}

const rowHeight = 34;
const columnGap = 16;
/** For a column with no width of its own. */
const leastWidth = 140;
const collator = new Intl.Collator("en", { numeric: true });

function sorted<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  order?: Order,
): readonly Row[] {
  const sortBy = columns.find(({ header }) => header === order?.header)?.sortBy;
  if (!sortBy) return rows;
  const sign = order?.descending ? -1 : 1;
  return [...rows].sort((one, other) => {
    const [a, b] = [sortBy(one), sortBy(other)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (
      sign *
      (typeof a === "number" && typeof b === "number"
        ? a - b
        : collator.compare(String(a), String(b)))
    );
  });
}

function Header<Row>({
  column,
  order,
  onOrder,
}: {
  column: Column<Row>;
  order?: Order;
  onOrder: (order: Order) => void;
}) {
  const { header, kind, sortBy } = column;
  const direction =
    order?.header === header ? (order.descending ? "descending" : "ascending") : undefined;
  const turn = () =>
    onOrder({ header, descending: direction ? direction === "ascending" : kind === "number" });
  return (
    <div
      role="columnheader"
      aria-sort={direction}
      className={classes(styles.cell, kind && styles.end)}
    >
      {sortBy ? (
        <button type="button" className={styles.sorter} onClick={turn}>
          {header}
          {direction && (direction === "ascending" ? <ArrowUp /> : <ArrowDown />)}
        </button>
      ) : (
        <span className={classes(kind === "actions" && "for-screen-readers")}>{header}</span>
      )}
    </div>
  );
}

/** A column of counts, where null is one that is not known. */
export function countColumn<Row>(
  header: string,
  width: number,
  of: (row: Row) => number | null,
): Column<Row> {
  const cell = (row: Row) => {
    const count = of(row);
    return count === null ? <span className="soft">–</span> : formatCount(count);
  };
  return { header, width, kind: "number", sortBy: of, cell };
}

/** Text from anywhere, cut to fit. */
export function Clipped({ children, className }: { children: string; className?: string }) {
  return (
    <span className={classes("truncate", className)} title={children}>
      {children}
    </span>
  );
}

/** A table that fills what is left of a column, and draws only the rows in view. Arrows, Page Up, Page Down, Home and End move in it. */
export function List<Row>({
  label,
  rows: given,
  columns,
  keyOf,
  linkOf,
  onOpen,
  canOpen,
  current,
  order: firstOrder,
  empty,
  resetBy,
  onLeave,
  ref,
}: ListProps<Row>) {
  const [order, setOrder] = useHistoryState(`${label} order`, firstOrder);
  const rows = useMemo(() => sorted(given, columns, order), [given, columns, order]);
  const [visited, setVisited] = useState(0);
  const active = Math.min(visited, rows.length - 1);
  const scroller = useRef<HTMLDivElement>(null);
  const view = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
    scrollMargin: rowHeight,
    scrollPaddingStart: rowHeight,
    // The row with the tab stop stays, or scrolling would lose the focus.
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), active])].sort((a, b) => a - b),
  });

  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
    setVisited(0);
  }, [resetBy, order]);

  const moveTo = (index: number) => {
    if (rows.length === 0) return undefined;
    flushSync(() => setVisited(index));
    view.scrollToIndex(index);
    const stop = scroller.current?.querySelector<HTMLElement>("[data-stop][tabindex='0']");
    stop?.focus({ preventScroll: true });
    return stop;
  };
  useImperativeHandle(ref, () => ({
    enter: () => void moveTo(0),
    openFirst: () => moveTo(0)?.click(),
  }));

  const onKeyDown = (event: KeyboardEvent) => {
    const page = Math.max(1, Math.floor((scroller.current?.clientHeight ?? 0) / rowHeight) - 2);
    const steps: Partial<Record<string, number>> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[event.key];
    // Events also bubble here from the menus and dialogs that a cell opens.
    if (
      step === undefined ||
      event.defaultPrevented ||
      !event.currentTarget.contains(event.target as Node)
    )
      return;
    event.preventDefault();
    if (step === -1 && active === 0) onLeave?.();
    else moveTo(Math.max(0, Math.min(rows.length - 1, active + step)));
  };
  const follow = ({ target, currentTarget }: MouseEvent) => {
    const plain =
      target instanceof Element &&
      currentTarget.contains(target) &&
      !target.closest("a, button, input");
    if (plain && getSelection()?.isCollapsed)
      currentTarget.querySelector<HTMLElement>("[data-stop]")?.click();
  };

  if (rows.length === 0 && empty) return empty;
  const sizes = {
    "--columns": columns.map(({ width }) => (width ? `${width}px` : "minmax(0, 1fr)")).join(" "),
    "--least": `${columns.reduce((sum, { width }) => sum + (width ?? leastWidth) + columnGap, columnGap)}px`,
    "--row": `${rowHeight}px`,
  };
  return (
    <div
      ref={scroller}
      role="table"
      aria-label={label}
      aria-rowcount={rows.length + 1}
      className={styles.list}
      style={sizes as CSSProperties}
    >
      <div role="rowgroup" className={styles.head}>
        <div role="row" aria-rowindex={1} className={styles.row}>
          {columns.map((column) => (
            <Header key={column.header} column={column} order={order} onOrder={setOrder} />
          ))}
        </div>
      </div>
      <div
        role="rowgroup"
        className={styles.body}
        style={{ height: rows.length * rowHeight }}
        onKeyDown={onKeyDown}
      >
        {view.getVirtualItems().map(({ index }) => {
          const row = rows[index];
          if (row === undefined) return null;
          const opens = Boolean(linkOf ?? onOpen) && (canOpen?.(row) ?? true);
          const stop = { "data-stop": true, tabIndex: index === active ? 0 : -1 };
          const opener = (content: ReactNode) =>
            linkOf ? (
              <Link to={linkOf(row)} className={styles.opener} {...stop}>
                {content}
              </Link>
            ) : (
              <button
                type="button"
                className={styles.opener}
                onClick={() => onOpen?.(row)}
                {...stop}
              >
                {content}
              </button>
            );
          return (
            <div
              key={keyOf(row)}
              role="row"
              aria-rowindex={index + 2}
              aria-current={keyOf(row) === current || undefined}
              className={classes(styles.row, opens && styles.opens)}
              style={{ top: index * rowHeight }}
              onFocus={() => setVisited(index)}
              {...(opens ? { onClick: follow } : stop)}
            >
              {columns.map(({ header, cell, kind }, position) => {
                const value = cell(row);
                const content = typeof value === "string" ? <Clipped>{value}</Clipped> : value;
                return (
                  <div
                    key={header}
                    role="cell"
                    className={classes(styles.cell, kind && styles.end)}
                  >
                    {opens && position === 0 ? opener(content) : content}
                  </div>
                );
              })}
            </div>
          );
        })}
      </div>
    </div>
  );
}
