import { useEffect, useEffectEvent, useRef, useState } from "react";
import { api, dataOf } from "../../api/client";
import { linesOf } from "../../api/lines";
import { queries } from "../../api/queries";
import { type Lookup, lookupSearch } from "./lookup";
import { begun, readTimeline, type Timeline } from "./timeline";

export interface TimelineRun {
  timeline: Timeline;
  /** It asked for no ceilings, so any that it meets is the server's cap. */
  lifted: boolean;
  stop: () => void;
  runAgain: (lifted: boolean) => void;
}

type Kept = Pick<TimelineRun, "timeline" | "lifted">;

/**
 * Runs one lookup. What it found is kept for the history's entry `visit`, so that Back from a record
 * does not scan every topic again. The query cache holds that, as it is emptied when access changes.
 */
export function useTimeline(cluster: string, lookup: Lookup, visit: string): TimelineRun {
  const key = ["timeline", cluster, lookup, visit];
  const [shown, show] = useState<Kept>(
    () => queries.getQueryData<Kept>(key) ?? { timeline: begun, lifted: false },
  );
  const abort = useRef<AbortController>(undefined);

  const run = async (lifted: boolean) => {
    abort.current?.abort();
    const { signal } = (abort.current = new AbortController());
    const report = (timeline: Timeline) => !signal.aborted && show({ timeline, lifted });
    report(begun);
    try {
      const stream = await dataOf(
        api.POST("/clusters/{cluster}/reads", {
          params: { path: { cluster } },
          body: lookupSearch(lookup, lifted),
          signal,
          parseAs: "stream",
        }),
      );
      const timeline = await readTimeline(linesOf(stream!), report);
      if (!signal.aborted && !timeline.error) queries.setQueryData(key, { timeline, lifted });
      report(timeline);
    } catch (error) {
      report({ phase: "failed", rows: [], error: error as Error });
    }
  };
  const arrive = useEffectEvent(() => {
    if (shown.timeline.phase === "running") void run(false);
  });
  useEffect(() => {
    arrive();
    return () => abort.current?.abort();
  }, []);

  return {
    ...shown,
    runAgain: (lifted) => void run(lifted),
    stop: () => {
      abort.current?.abort();
      show({ ...shown, timeline: { ...shown.timeline, phase: "stopped" } });
    },
  };
}
