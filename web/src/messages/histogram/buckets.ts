import { formatTime, zoneShift } from "../../lib/time";

const second = 1000;
const minute = 60 * second;
const hour = 60 * minute;
const day = 24 * hour;
const month = 30 * day;
/** A later time is some producer's mistake, and would squeeze all the others into one bar. */
export const latest = Date.UTC(2200, 0);
const mostBars = 100;
const mostTicks = 7;
const leastSpan = 60;

/** A round length of time. Months and years follow the calendar, so their `size` is nominal. */
interface Step {
  size: number;
  name: string;
}

const stepsOf = (unit: number, name: string, counts: number[]): Step[] =>
  counts.map((count) => ({
    size: unit * count,
    name: count === 1 ? name : `${count} ${name}s`,
  }));

const steps = [
  ...stepsOf(1, "millisecond", [1, 2, 5, 10, 20, 50, 100, 200, 500]),
  ...stepsOf(second, "second", [1, 2, 5, 10, 15, 30]),
  ...stepsOf(minute, "minute", [1, 2, 5, 10, 15, 30]),
  ...stepsOf(hour, "hour", [1, 2, 3, 6, 12]),
  ...stepsOf(day, "day", [1, 2, 5, 10]),
  ...stepsOf(month, "month", [1, 3, 6]),
  ...stepsOf(12 * month, "year", [1, 2, 5, 10, 20, 50]),
];

const stepFor = (span: number, most: number, grain = 1) =>
  steps.find(({ size }) => span / size <= most && size % grain === 0)!;

/**
 * The lengths that times may be rounded down to before they are counted. Each divides the next, and
 * the last divides every zone's offset, so a bucket lies in one bar in any zone.
 */
export const grains = [1, 10, 100, second, 10 * second, minute, 15 * minute];

/** One record, or `count` of them whose times were rounded down to this one. */
export interface Stamp {
  timestamp: number;
  count?: number;
}

/** The round times in `zone`, from the last that is not after `first` to the first that is after `last`. */
function edgesOf(first: number, last: number, { size }: Step, zone: string): number[] {
  // Every zone is a whole number of quarter hours from UTC.
  const shift = (time: number) => (size <= 15 * minute ? 0 : zoneShift(time, zone));
  const wall = new Date(first + shift(first));
  const months = size / month;
  const place =
    months < 1 ? wall.getTime() / size : (wall.getUTCFullYear() * 12 + wall.getUTCMonth()) / months;
  let edges: number[] = [];
  for (let index = Math.floor(place) - 4; (edges.at(-1) ?? -Infinity) <= last; index++) {
    const clock = months < 1 ? index * size : Date.UTC(2000, index * months - 2000 * 12);
    const edge = clock - shift(clock - shift(clock));
    // Clocks that go forward give an edge twice.
    if (edge <= (edges.at(-1) ?? -Infinity)) continue;
    if (edge <= first) edges = [];
    edges.push(edge);
  }
  return edges;
}

/** From `from` up to but not including `to`. */
export interface Bar {
  from: number;
  to: number;
  count: number;
}

/** The bar that holds `time`, or the nearest. */
export function barAt(bars: readonly Bar[], time: number): number {
  let [low, high] = [0, bars.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (time < bars[middle]!.to) high = middle;
    else low = middle + 1;
  }
  return low;
}

export interface Chart {
  bars: Bar[];
  /** Each bar's length, such as "5 minutes". */
  step: string;
  /** The rows whose timestamp is missing or absurd. */
  untimed: number;
}

/** Whether a timestamp can be drawn. */
export const isUsable = (time: number) => time >= 0 && time < latest;

/** Counts rows by time. Each call has to pass the last call's rows first, so that mostly only new ones are counted. */
export class BarCounter {
  readonly #zone: string;
  readonly #grain: number;
  #seen = 0;
  #first = Infinity;
  #last = -Infinity;
  #chart: Chart = { bars: [], step: "", untimed: 0 };

  /** `grain` is the one of `grains` that the times were rounded to. */
  constructor(zone: string, grain = 1) {
    this.#zone = zone;
    this.#grain = grain;
  }

  chartOf(rows: readonly Stamp[]): Chart {
    let { untimed } = this.#chart;
    let uncounted = rows.slice(this.#seen);
    this.#seen = rows.length;
    for (const { timestamp, count = 1 } of uncounted) {
      if (isUsable(timestamp)) {
        this.#first = Math.min(this.#first, timestamp);
        this.#last = Math.max(this.#last, timestamp);
      } else untimed += count;
    }
    if (this.#first > this.#last) return (this.#chart = { bars: [], step: "", untimed });

    const margin = Math.ceil(Math.max(0, leastSpan - (this.#last - this.#first)) / 2);
    const [first, last] = [Math.max(0, this.#first - margin), this.#last + margin];
    const step = stepFor(last - first, mostBars, this.#grain);
    const counted = new Map<number, number>();
    if (step.name === this.#chart.step)
      for (const { from, count } of this.#chart.bars) counted.set(from, count);
    else uncounted = rows.slice();
    const edges = edgesOf(first, last, step, this.#zone);
    const bars = edges
      .slice(0, -1)
      .map((from, index) => ({ from, to: edges[index + 1]!, count: counted.get(from) ?? 0 }));
    for (const { timestamp, count = 1 } of uncounted)
      if (isUsable(timestamp)) bars[barAt(bars, timestamp)]!.count += count;
    return (this.#chart = { bars, step: step.name, untimed });
  }
}

/** A few round times between `from` and `to`, each with as much of its text as tells them apart. */
export function ticksOf(from: number, to: number, zone: string): { time: number; label: string }[] {
  const step = stepFor(to - from, mostTicks);
  const length = step.size < second ? 12 : step.size < minute ? 8 : 5;
  return edgesOf(from, to, step, zone)
    .filter((time) => time >= from && time <= to)
    .map((time) => {
      const [date = "", clock = ""] = formatTime(time, zone).split(" ");
      return {
        time,
        label: step.size >= day || clock === "00:00:00.000" ? date : clock.slice(0, length),
      };
    });
}

/** "2026-12-25 18:00:00 to 18:05:00". */
export function spanText(from: number, to: number, zone: string): string {
  const [start, end] = [from, to].map((time) =>
    formatTime(Math.max(0, time), zone).replace(/\.000$/, ""),
  ) as [string, string];
  return `${start} to ${end.startsWith(start.slice(0, 11)) ? end.slice(11) : end}`;
}
