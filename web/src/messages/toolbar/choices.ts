import type { Draft, Start, Stop } from "../draft";

/** Whether a start reads back from the end, and so cannot follow. */
const looksBack = (start: Start = "recent") => start === "recent" || start === "newest";

/** The edit that chooses `start`, and changes the stop if the two do not go together. */
export function withStart({ stop }: Draft, start: Start): Partial<Draft> {
  const change = { start, startAt: start === "time" ? "-15m" : "" };
  if (start === "now") return { ...change, stop: "follow", stopAt: "" };
  return looksBack(start) && stop === "follow" ? { ...change, stop: "end" } : change;
}

/** The edit that chooses `stop`, and changes the start if the two do not go together. */
export function withStop({ start }: Draft, stop: Stop): Partial<Draft> {
  const change = { stop, stopAt: stop === "time" ? "now" : "" };
  if (stop === "follow") return looksBack(start) ? { ...change, start: "now" } : change;
  return start === "now" ? { ...change, start: undefined } : change;
}
