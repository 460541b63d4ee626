import { expect, test } from "vitest";
import { formatTime } from "../../lib/time";
import { spanText, BarCounter, ticksOf } from "./buckets";

const hour = 3_600_000;
const start = Date.UTC(2025, 9, 9, 8, 53, 20, 119);
const rowsAt = (times: number[]) => times.map((timestamp) => ({ timestamp }));
const chartOf = (times: number[], zone = "UTC") => new BarCounter(zone).chartOf(rowsAt(times));

test.each(["UTC", "Europe/Oslo", "Asia/Kathmandu", "America/St_Johns"])(
  "at any scale in %s, each row is in its one bar",
  (zone) => {
    for (let span = 1; span < 5e12; span *= 3) {
      const times = Array.from(
        { length: 41 },
        (_, index) => start + Math.floor((span * index) / 40),
      );
      const { bars } = chartOf(times, zone);
      expect(bars.length).toBeGreaterThan(20);
      expect(bars.length).toBeLessThan(104);
      expect(bars.slice(1).map(({ from }) => from)).toEqual(bars.slice(0, -1).map(({ to }) => to));
      expect(bars.map(({ count }) => count)).toEqual(
        bars.map(({ from, to }) => times.filter((time) => time >= from && time < to).length),
      );
      expect(ticksOf(bars[0]!.from, bars.at(-1)!.to, zone).length).toBeGreaterThan(1);
    }
  },
  60_000,
);

test("edges are round on the zone's clocks, also when those change", () => {
  const clocks = (span: number, zone: string) =>
    new Set(
      chartOf([start, start + span], zone).bars.map(({ from }) => formatTime(from, zone).slice(11)),
    );
  expect(clocks(90 * 24 * hour, "Europe/Oslo")).toEqual(new Set(["00:00:00.000"]));
  expect(clocks(40 * 24 * hour, "Asia/Kathmandu")).toEqual(
    new Set(["00:00:00.000", "12:00:00.000"]),
  );
});

test("missing and absurd times are counted apart, and identical ones make one narrow bar", () => {
  const { bars, untimed } = chartOf([-1, start, start, 2 ** 63, -5e18, start]);
  expect(untimed).toBe(3);
  expect(bars.filter(({ count }) => count > 0)).toEqual([{ from: start, to: start + 1, count: 3 }]);
  expect(chartOf([-1])).toEqual({ bars: [], step: "", untimed: 1 });
  expect(chartOf([0, Date.UTC(2199, 11)]).step).toBe("5 years");
});

test("rows that arrive bit by bit give the same chart as all at once", () => {
  const times = Array.from({ length: 300 }, (_, index) =>
    index % 50 === 7 ? -1 : start + (index % 2 ? 1 : -1) * index ** 4,
  );
  const counter = new BarCounter("Europe/Oslo");
  for (let count = 0; count <= times.length; count += 10) {
    expect(counter.chartOf(rowsAt(times.slice(0, count)))).toEqual(
      chartOf(times.slice(0, count), "Europe/Oslo"),
    );
  }
});

test("labels are in the zone, with the date at midnight", () => {
  const labels = ticksOf(start, start + 24 * hour, "Asia/Tokyo").map(({ label }) => label);
  expect(labels).toEqual(["18:00", "2025-10-10", "06:00", "12:00"]);
  expect(spanText(start - 119, start, "Asia/Tokyo")).toBe("2025-10-09 17:53:20 to 17:53:20.119");
});
