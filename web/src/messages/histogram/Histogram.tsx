import { ZoomOut } from "lucide-react";
import {
  type KeyboardEvent,
  type PointerEvent,
  useDeferredValue,
  useId,
  useMemo,
  useRef,
  useState,
} from "react";
import { formatCount } from "../../lib/format";
import { useZone } from "../../lib/preferences";
import { formatTime } from "../../lib/time";
import { Button } from "../../ui/controls";
import { useRead } from "../context";
import { isFiltered } from "../draft";
import type { Read } from "../read";
import { countedRows, leftOlderRecords } from "../status/range";
import { type Bar, barAt, type Chart, spanText, BarCounter } from "./buckets";
import styles from "./Histogram.module.css";
import { Plot } from "./Plot";
import { useZoom } from "./useZoom";

/** The bars from `anchor` to `head`. It keeps its own `bars`, so that arriving rows do not move them. */
interface Selection {
  bars: Bar[];
  anchor: number;
  head: number;
  /** Where the pointer went down. */
  x?: number;
}

function merged(bars: Bar[], one: number, other: number): Bar {
  const span = bars.slice(Math.min(one, other), Math.max(one, other) + 1);
  return {
    from: span[0]!.from,
    to: span.at(-1)!.to,
    count: span.reduce((sum, { count }) => sum + count, 0),
  };
}

function captionOf(read: Read, { bars, step, untimed }: Chart, zone: string): string {
  const whole = read.phase === "ended" && read.end?.complete && !leftOlderRecords(read);
  const [first, last] = [bars[0]?.from, bars.at(-1)?.from].map((time = -1) =>
    formatTime(time, zone).slice(0, 10),
  );
  return [
    step &&
      `${isFiltered(read.search) ? "Matches" : "Records"} per ${step}${first === last ? ` on ${first}` : ""}`,
    step && !whole && "loaded rows only",
    untimed > 0 && `${formatCount(untimed)} with no usable time`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** The rows over time. Choosing some of its bars narrows the read to them. */
export function Histogram() {
  // The bars are deferred, so that the table is drawn first. The frame and the Zoom out button are
  // not.
  const latest = useRead();
  const read = useDeferredValue(latest);
  const zone = useZone();
  const { rows, serial, dropped, search } = read;
  // eslint-disable-next-line react-hooks/exhaustive-deps -- a counter only adds, so it starts again when rows go
  const counter = useMemo(() => new BarCounter(zone), [zone, serial, dropped]);
  const chart = useMemo(() => counter.chartOf(rows), [counter, rows]);
  const { narrow, back } = useZoom(latest.search, zone);
  const [selection, setSelection] = useState<Selection>();
  const [pointed, point] = useState<number>();
  const plot = useRef<HTMLDivElement>(null);
  const help = useId();
  if (latest.rows.length === 0 && latest.phase !== "running" && !back) return null;

  const bars = selection?.bars ?? chart.bars;
  const head =
    selection?.head ?? (pointed !== undefined && pointed < bars.length ? pointed : undefined);
  const marked = head === undefined ? undefined : merged(bars, selection?.anchor ?? head, head);
  const details =
    marked && `${countedRows(marked.count, search)}, ${spanText(marked.from, marked.to, zone)}`;
  const caption = captionOf(read, chart, zone);

  const clear = () => {
    setSelection(undefined);
    point(undefined);
  };
  const apply = (span = marked) => {
    if (span) narrow(span.from, span.to);
    clear();
  };
  const under = ({ clientX, currentTarget }: PointerEvent) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const [from, to] = [bars[0]?.from ?? 0, bars.at(-1)?.to ?? 0];
    return barAt(bars, from + ((clientX - left) / width) * (to - from));
  };
  const onPointerDown = (event: PointerEvent) => {
    if (event.button !== 0 || bars.length === 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setSelection({ bars, anchor: under(event), head: under(event), x: event.clientX });
  };
  const onPointerMove = (event: PointerEvent) => {
    if (!selection) point(under(event));
    else if (selection.x !== undefined) setSelection({ ...selection, head: under(event) });
  };
  // The last move may not have been drawn yet.
  const onPointerUp = (event: PointerEvent) => {
    if (selection?.x !== undefined && Math.abs(event.clientX - selection.x) > 3)
      apply(merged(bars, selection.anchor, under(event)));
    else setSelection(undefined);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const moves: Partial<Record<string, number>> = {
      ArrowLeft: (head ?? bars.length) - 1,
      ArrowRight: (head ?? -1) + 1,
      Home: 0,
      End: bars.length - 1,
    };
    const move = moves[event.key];
    if (move !== undefined && bars.length > 0) {
      const to = Math.max(0, Math.min(bars.length - 1, move));
      setSelection(
        event.shiftKey ? { bars, anchor: selection?.anchor ?? head ?? to, head: to } : undefined,
      );
      point(to);
    } else if (event.key === "Enter") apply();
    else if (event.key === "Backspace") back?.();
    else if (event.key === "Escape" && marked) clear();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <section aria-label="Histogram" className={styles.histogram}>
      <div
        ref={plot}
        role="slider"
        tabIndex={0}
        aria-label="Time range"
        aria-describedby={help}
        aria-valuemin={0}
        aria-valuemax={Math.max(0, bars.length - 1)}
        aria-valuenow={head ?? 0}
        aria-valuetext={details ?? caption}
        className={styles.plot}
        onPointerLeave={() => point(undefined)}
        onPointerCancel={clear}
        onBlur={clear}
        {...{ onPointerDown, onPointerMove, onPointerUp, onKeyDown }}
      >
        {bars.length > 0 && <Plot bars={bars} marked={marked} zone={zone} />}
      </div>
      <div className={styles.caption}>
        <span className={details ? styles.details : "truncate"}>{details ?? caption}</span>
        <span className={styles.dragHelp}>Drag to narrow</span>
        <span id={help} className={styles.keyHelp}>
          Shift and arrows select, Enter narrows
        </span>
        {back && (
          <Button
            small
            variant="quiet"
            icon={ZoomOut}
            className={styles.back}
            onClick={() => {
              plot.current?.focus();
              back();
            }}
          >
            Zoom out
          </Button>
        )}
      </div>
    </section>
  );
}
