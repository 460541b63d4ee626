import { ApiError } from "../api/problem";
import { useZone } from "../lib/preferences";
import { copy } from "../ui/transfer";
import { useMessages, useRead } from "./context";
import { type Search, searchOf } from "./draft";
import { linkTo } from "./link";
import { isSame, type Read } from "./read";

/** A read's search, less the reader's own preferences. */
export function sharedIn({ search }: Read): Search {
  return { ...search, avroNulls: undefined, avroUnions: undefined };
}

/** The search whose rows are shown, and whether the toolbar has moved on from it. */
export function useShownSearch(): { search: Search; edited: boolean } {
  const { draft } = useMessages();
  const zone = useZone();
  const search = sharedIn(useRead());
  try {
    return { search, edited: !isSame(searchOf(draft, zone), search) };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { search, edited: true };
  }
}

/**
 * `search` with relative times and a group's position fixed as the read resolved them, so that it
 * covers the same records later.
 */
export function pinned(search: Search, { start, origin, pins }: Read): Search {
  // A time before 1970 has no number that can be typed.
  const usable = (time = -1) => (time >= 0 ? time : undefined);
  return {
    ...search,
    ...pins,
    ...(search.fromGroup !== undefined && { cursor: origin }),
    from: usable(start?.from) ?? search.from,
    to: usable(start?.to) ?? search.to,
  };
}

/** Copies a link to the search that ran, its columns, the open record and the summary. */
export function useCopyLink(): () => void {
  const { cluster, topic, reader, columns, selected, summary } = useMessages();
  return () => {
    const read = reader.store.get();
    const search = read.phase === "idle" ? undefined : pinned(sharedIn(read), read);
    const path = linkTo(cluster, topic.name, { search, columns, record: selected, summary });
    copy(location.origin + path, "the link");
  };
}
