import { ZoomOut } from "lucide-react";
import { type KeyboardEvent, type PointerEvent, useId, useRef, useState } from "react";
import { formatCount } from "../../lib/format";
import { useZone } from "../../lib/preferences";
import { formatTime } from "../../lib/time";
import { Button } from "../../ui/controls";
import { useRead } from "../context";
import { isFiltered, type Search } from "../draft";
import { flawsOf } from "../status/flaws";
import { countedRows } from "../status/range";
import { Caveats } from "../summary/Caveats";
import { type Bar, barAt, type Chart, spanText } from "./buckets";
import styles from "./Histogram.module.css";
import { Plot } from "./Plot";
import { useChart } from "./useChart";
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

function captionOf(search: Search, { bars, step, untimed }: Chart, zone: string, covered: string) {
  const [first, last] = [bars[0]?.from, bars.at(-1)?.from].map((time = -1) =>
    formatTime(time, zone).slice(0, 10),
  );
  return [
    step &&
      `${isFiltered(search) ? "Matches" : "Records"} per ${step}${first === last ? ` on ${first}` : ""}`,
    step && covered,
    untimed > 0 && `${formatCount(untimed)} with no usable time`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** The matches over time. Choosing some of its bars narrows the read to them. */
export function Histogram({ shown }: { shown: boolean }) {
  const latest = useRead();
  const { search } = latest;
  const zone = useZone();
  const { chart, covered, asked, offer } = useChart(latest, zone, shown);
  const { narrow, back } = useZoom(search, zone);
  const [selection, setSelection] = useState<Selection>();
  const [pointed, point] = useState<number>();
  const plot = useRef<HTMLDivElement>(null);
  const help = useId();
  if (!shown || (latest.rows.length === 0 && latest.phase !== "running" && !back)) return null;

  const bars = selection?.bars ?? chart.bars;
  const head =
    selection?.head ?? (pointed !== undefined && pointed < bars.length ? pointed : undefined);
  const marked = head === undefined ? undefined : merged(bars, selection?.anchor ?? head, head);
  const details =
    marked && `${countedRows(marked.count, search)}, ${spanText(marked.from, marked.to, zone)}`;
  const caption = captionOf(search, chart, zone, covered);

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
      {asked && <Caveats asked={asked} known={flawsOf(latest)} className={styles.caveats} />}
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
        {offer && (
          <Button
            small
            variant="quiet"
            className={styles.back}
            onClick={() => {
              plot.current?.focus();
              offer.act();
            }}
          >
            {offer.label}
          </Button>
        )}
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
