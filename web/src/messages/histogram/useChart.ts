import { useDeferredValue, useMemo, useState } from "react";
import { counted, formatCount } from "../../lib/format";
import { useMessages } from "../context";
import { isCeiling, type Read } from "../read";
import { leftOlderRecords } from "../status/range";
import { everyMatch } from "../summary/scope";
import { type Asked, isUnderWay, useAnswer } from "../summary/useAnswer";
import { BarCounter, type Chart } from "./buckets";
import { countAll, likelySpan } from "./countAll";

/** The chart of the rows that came, those that following has dropped included. */
function useRowsChart(latest: Read, zone: string): Chart {
  // The bars are deferred, so that the table is drawn first.
  const { rows, serial, droppedTimes } = useDeferredValue(latest);
  const counter = useMemo(
    () => new BarCounter(zone, droppedTimes.grain),
    // eslint-disable-next-line react-hooks/exhaustive-deps -- a counter only adds, so it starts again when rows go
    [zone, serial, droppedTimes],
  );
  return useMemo(
    () => counter.chartOf(droppedTimes.stamps.concat(rows)),
    [counter, droppedTimes, rows],
  );
}

/** Whether there is nothing to count beyond the rows. A follow gets every match as a row. */
function hasEveryMatch(read: Read): boolean {
  if (read.search.follow) return true;
  const leftSome = leftOlderRecords(read) && everyMatch(read).recent === undefined;
  return read.phase === "ended" && read.end?.stop === "end" && !leftSome;
}

/** What the chart of the rows covers, when that is not simply every match. */
function coverOf(read: Read): string {
  if (read.search.follow) return "";
  if (leftOlderRecords(read)) return `the newest ${counted(read.scanned, "record")} only`;
  if (!hasEveryMatch(read)) return "loaded rows only";
  return read.end?.complete ? "" : "with gaps";
}

interface Charted {
  chart: Chart;
  /** Says which matches it has. */
  covered: string;
  /** The server's count, if the chart needs one. */
  asked?: Asked<unknown>;
  offer?: { label: string; act: () => void };
}

/**
 * The histogram's bars. The server counts the matches once the rows have stopped at their limit.
 * After any other early stop, and after Most recent, it does so only when the user asks.
 */
export function useChart(read: Read, zone: string, shown: boolean): Charted {
  const { topic } = useMessages();
  const { serial, phase, end, full } = read;
  const [countedSerial, count] = useState<number>();
  const isLimited = full || (phase === "ended" && end?.stop === "limit");
  if (isLimited && countedSerial !== serial) count(serial);
  const lacksSome = !hasEveryMatch(read);
  const isWanted = lacksSome && countedSerial === serial;
  const asked = useAnswer(shown && isWanted ? "times" : undefined, (ask, now) =>
    countAll(ask, likelySpan(now, topic)),
  );
  const ofRows = useRowsChart(read, zone);
  const { answer } = asked;
  const ofAll = useMemo(
    () => answer && new BarCounter(zone, answer.content.grain).chartOf(answer.content.stamps),
    [answer, zone],
  );

  const loaded = { chart: ofRows, covered: coverOf(read) };
  if (!isWanted) {
    const offers = lacksSome && phase !== "running" && read.rows.length > 0;
    return {
      ...loaded,
      offer: offers ? { label: "Count all", act: () => count(serial) } : undefined,
    };
  }
  if (isUnderWay(asked)) {
    const covered = `${loaded.covered} · counting all, ${Math.floor(asked.share * 100)}%`;
    return { ...loaded, covered, offer: { label: "Stop counting", act: asked.stop } };
  }
  if (asked.phase === "stopped")
    return { ...loaded, offer: { label: "Count all", act: asked.again } };
  if (!answer || !ofAll) return { ...loaded, asked };
  const { stop, matched, complete } = answer.end;
  if (!isCeiling(stop))
    return {
      chart: ofAll,
      covered: `all ${formatCount(matched)}${complete ? "" : ", with gaps"}`,
      asked,
    };
  return matched < read.rows.length
    ? { ...loaded, asked }
    : { chart: ofAll, covered: `only the first ${formatCount(matched)}`, asked };
}
