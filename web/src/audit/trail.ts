import { infiniteQueryOptions } from "@tanstack/react-query";
import { api, dataOf } from "../api/client";
import { type Edge, parseTime } from "../lib/time";
import type { Filter } from "./filter";

/**
 * The audit trail, a page at a time. It skips the empty pages that the server gives when a stretch
 * of the trail has no match.
 */
export function trailQuery(filter: Filter, zone: string) {
  const text = (typed: string) => typed.trim() || undefined;
  const time = (typed: string, edge: Edge) => text(String(parseTime(typed, zone, edge)));
  const wanted = {
    user: text(filter.user),
    action: text(filter.action),
    outcome: filter.outcome || undefined,
    cluster: text(filter.cluster),
    topic: text(filter.topic),
    from: time(filter.from, "start"),
    to: time(filter.to, "end"),
  };
  return infiniteQueryOptions({
    queryKey: ["audit", wanted],
    queryFn: async ({ pageParam, signal }) => {
      for (let before = pageParam; ;) {
        const page = await dataOf(
          api.GET("/audit", { params: { query: { ...wanted, before } }, signal }),
        );
        if (page.entries.length > 0 || page.next === null) return page;
        before = page.next;
      }
    },
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.entries),
    gcTime: 0,
    // Each read of the trail adds an entry to it.
    refetchOnWindowFocus: false,
  });
}
