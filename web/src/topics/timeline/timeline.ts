import { ApiError, lostConnection } from "../../api/problem";
import type { Api } from "../../api/types";

/** A lookup's read, as far as it has come. */
export interface Timeline {
  phase: "running" | "stopped" | "ended" | "failed";
  start?: Api["StartEvent"];
  progress?: Api["ProgressEvent"];
  end?: Api["EndEvent"];
  /** When the end came, by the browser's clock. */
  endedAt?: number;
  /** Oldest first. There are none before the end. */
  rows: readonly Api["RecordEvent"][];
  error?: Error;
}

export const begun: Timeline = { phase: "running", rows: [] };

/** Follows a read's lines to its end, and reports its progress. It throws if they stop short. */
export async function readTimeline(
  batches: AsyncIterable<string[]>,
  report: (timeline: Timeline) => void,
): Promise<Timeline> {
  let timeline = begun;
  const rows: Api["RecordEvent"][] = [];
  for await (const lines of batches) {
    for (const line of lines) {
      const event = JSON.parse(line) as Api["ReadEvent"];
      if (event.type === "start") timeline = { ...timeline, start: event };
      if (event.type === "progress") timeline = { ...timeline, progress: event };
      if (event.type === "record") rows.push(event);
      if (event.type === "end") {
        const error = event.error && new ApiError(event.error);
        const phase = error ? "failed" : "ended";
        return { ...timeline, phase, end: event, endedAt: Date.now(), rows, error };
      }
    }
    report(timeline);
  }
  throw lostConnection();
}
