import { ArrowDown } from "lucide-react";
import {
  type CSSProperties,
  type KeyboardEvent,
  type MouseEvent,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
} from "react";
import { useZone } from "../../lib/preferences";
import { Button } from "../../ui/controls";
import { formatTime } from "../../lib/time";
import { useMessages } from "../context";
import type { Highlighter } from "../narrow/useNarrowing";
import { idOf, type Read, type Row } from "../read";
import styles from "./Grid.module.css";
import { Header } from "./Header";
import { compactBelow, headerHeight, layoutOf, needsOf, rowHeight } from "./layout";
import { elementIdOf, RecordRow } from "./RecordRow";
import { useChoice } from "./useChoice";
import { overscan, useRowsInView } from "./useRowsInView";
import { useScrolling } from "./useScrolling";

const sampleSize = 100;

/** Columns are as wide as the read's first rows need, so they hold still from then on. */
function useLayout({ rows }: Read, width: number, visible: readonly Row[]) {
  const { columns } = useMessages();
  const [sample, setSample] = useState<readonly Row[]>([]);
  if (sample.length < Math.min(sampleSize, rows.length)) setSample(rows.slice(0, sampleSize));
  const [mostDigits, setMostDigits] = useState(0);
  const digits = String(
    Math.max(rows.at(-1)?.offset ?? 0, ...visible.map((row) => row.offset)),
  ).length;
  if (digits > mostDigits) setMostDigits(digits);
  const zone = useZone();
  const [oneDay, setOneDay] = useState(true);
  const dayOf = (row?: Row) => formatTime(row?.timestamp ?? -1, zone).slice(0, 10);
  if (oneDay && width < compactBelow && visible.some((row) => dayOf(row) !== dayOf(rows[0])))
    setOneDay(false);
  const needs = useMemo(() => needsOf(sample, columns), [sample, columns]);
  return useMemo(
    () => layoutOf(width, needs, mostDigits, oneDay),
    [width, needs, mostDigits, oneDay],
  );
}

interface Props extends Highlighter {
  read: Read;
  /** The read's rows that pass the filter box. */
  rows: readonly Row[];
  busy: boolean;
}

/** One read's table. The focus stays on the grid itself, as rows come and go beneath it. */
export function Grid({ read, rows, busy, spansIn, show }: Props) {
  const { selected, select, chosen, columns } = useMessages();
  const zone = useZone();
  const scroller = useRef<HTMLDivElement>(null);
  const { from, to, width, height, isScrolling } = useRowsInView(scroller, rows.length);
  const visible = useMemo(() => rows.slice(from, to), [rows, from, to]);
  useEffect(() => show(visible), [show, visible]);

  // A dragged scroll bar replaces every row in each frame, which leaves no time for colours.
  const [last, setLast] = useState({ from, jumped: false });
  if (from !== last.from) setLast({ from, jumped: Math.abs(from - last.from) >= visible.length });
  const hurried = last.jumped && isScrolling;

  const layout = useLayout(read, width, visible);
  const choice = useChoice(rows);
  const { away, onScroll, reveal } = useScrolling(
    scroller,
    rows,
    Boolean(read.search.follow),
    height,
  );
  const [current, setCurrent] = useState<Row>();
  const opened = useMemo(
    () =>
      selected &&
      read.rows.find(
        (row) => row.offset === selected.offset && row.partition === selected.partition,
      ),
    [read.rows, selected],
  );
  const moveTo = (row: Row) => {
    setCurrent(row);
    if (rows.includes(row)) reveal(rows.indexOf(row));
  };
  // Moves to the open record, which a link or the detail pane may have opened.
  const onOpened = useEffectEvent(moveTo);
  useEffect(() => opened && onOpened(opened), [opened]);

  const open = ({ partition, offset }: Row) => select({ partition, offset });
  const firstInView = () => Math.ceil(scroller.current!.scrollTop / rowHeight);

  const onKeyDown = (event: KeyboardEvent) => {
    const index = current ? rows.indexOf(current) : -1;
    const row = rows[index];
    const page = Math.max(1, Math.floor((height - headerHeight) / rowHeight) - 1);
    const go = (target: number) => {
      const next = rows[Math.max(0, Math.min(rows.length - 1, target))];
      if (next) moveTo(next);
      if (next && selected) open(next);
    };
    const step = (count: number) => () => go(row ? index + count : firstInView());
    const actions: Record<string, (() => void) | undefined> =
      event.ctrlKey || event.metaKey
        ? { a: choice.toggleAll }
        : {
            ArrowDown: step(1),
            ArrowUp: step(-1),
            PageDown: step(page),
            PageUp: step(-page),
            Home: () => go(0),
            End: () => go(rows.length - 1),
            Enter: () => row && open(row),
            " ": () => row && choice.toggle(row, event.shiftKey),
            Escape: () => select(undefined),
          };
    const action = event.altKey ? undefined : actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };

  const onClick = (event: MouseEvent) => {
    const target = event.target as Element;
    const id = target.closest("[data-id]")?.getAttribute("data-id");
    const row = visible.find((each) => idOf(each) === id);
    if (!row) return;
    setCurrent(row);
    // A click on a checkbox's label comes again, from the checkbox.
    if (target.matches("input")) choice.toggle(row, event.shiftKey);
    else if (!target.closest("label")) open(row);
  };

  // Rows are keyed by slot, so that one that scrolls in reuses the elements of one that scrolls
  // out.
  const slots = Math.max(visible.length, Math.ceil(height / rowHeight) + 2 * overscan + 2);
  const sizes = {
    "--tracks": layout.tracks,
    "--row": `${rowHeight}px`,
    "--header": `${headerHeight}px`,
  } as CSSProperties;
  return (
    <div className={styles.frame} data-empty={rows.length === 0}>
      <div
        ref={scroller}
        role="grid"
        aria-label="Records"
        aria-rowcount={rows.length + 1}
        aria-busy={busy}
        aria-activedescendant={
          current && visible.includes(current) ? elementIdOf(current) : undefined
        }
        tabIndex={0}
        className={styles.grid}
        style={sizes}
        onScroll={onScroll}
        onKeyDown={onKeyDown}
        onClick={onClick}
        onFocus={({ target, currentTarget }) => {
          if (target !== currentTarget) currentTarget.focus();
          else if (!current || !rows.includes(current)) setCurrent(rows[firstInView()]);
        }}
      >
        <Header zone={zone} compact={layout.compact} choice={choice} />
        {rows.length > 0 && (
          <div
            role="rowgroup"
            className={styles.body}
            style={{ height: rows.length * rowHeight, paddingTop: from * rowHeight }}
          >
            {visible.map((row, place) => (
              <RecordRow
                key={(from + place) % slots}
                row={row}
                index={from + place}
                layout={layout}
                hurried={hurried}
                columns={columns}
                zone={zone}
                current={row === current}
                open={row === opened}
                chosen={chosen.has(idOf(row))}
                keySpans={spansIn(row, "key")}
                valueSpans={spansIn(row, "value")}
              />
            ))}
          </div>
        )}
      </div>
      {away && (
        <Button
          small
          icon={ArrowDown}
          className={styles.jump}
          onClick={() => {
            reveal(rows.length - 1);
            scroller.current!.focus();
          }}
        >
          Jump to the newest
        </Button>
      )}
    </div>
  );
}
