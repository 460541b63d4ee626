import type { Api } from "../../api/types";
import { formatCount } from "../../lib/format";
import { isUsable } from "../../messages/histogram/buckets";

/** A record in its place on the timeline. */
export interface Step {
  id: string;
  row: Api["RecordEvent"];
  /** Milliseconds since the record before. Undefined unless both have a usable timestamp. */
  gap?: number;
}

export function stepsOf(rows: readonly Api["RecordEvent"][]): Step[] {
  return rows.map((row, index) => {
    const before = rows[index - 1]?.timestamp ?? -1;
    return {
      id: `${row.topic} ${row.partition} ${row.offset}`,
      row,
      gap: isUsable(before) && isUsable(row.timestamp) ? row.timestamp - before : undefined,
    };
  });
}

export interface Chart {
  /** The topics, in the order that the records reach them. */
  lanes: { topic: string; count: number }[];
  /** The steps that have a usable timestamp, each with the index of its lane. */
  marks: { step: Step; lane: number }[];
  /** The times at the edges, which leave a margin around the marks. */
  from: number;
  to: number;
}

export function chartOf(steps: readonly Step[]): Chart {
  const lanes: Chart["lanes"] = [];
  const marks: Chart["marks"] = [];
  for (const step of steps) {
    const { topic, timestamp } = step.row;
    let lane = lanes.findIndex((each) => each.topic === topic);
    if (lane < 0) lane = lanes.push({ topic, count: 0 }) - 1;
    lanes[lane]!.count++;
    if (isUsable(timestamp)) marks.push({ step, lane });
  }
  const first = marks[0]?.step.row.timestamp ?? 0;
  const last = marks.at(-1)?.step.row.timestamp ?? 0;
  const margin = Math.max(2, Math.ceil((last - first) * 0.04));
  return { lanes, marks, from: Math.max(0, first - margin), to: last + margin };
}

/** "120 ms", "1.25 s", "3 min 20 s", "2 d 4 h". From a minute on, it is cut to two units. */
export function formatGap(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds} ms`;
  if (milliseconds < 60_000) return `${milliseconds / 1000} s`;
  const seconds = Math.floor(milliseconds / 1000);
  const parts: [number, string][] = [
    [Math.floor(seconds / 86_400), "d"],
    [Math.floor(seconds / 3600) % 24, "h"],
    [Math.floor(seconds / 60) % 60, "min"],
    [seconds % 60, "s"],
  ];
  const largest = parts.findIndex(([count]) => count > 0);
  return parts
    .slice(largest, largest + 2)
    .filter(([count]) => count > 0)
    .map(([count, unit]) => `${formatCount(count)} ${unit}`)
    .join(" ");
}
