import { ApiError } from "../api/problem";
import { useZone } from "../lib/preferences";
import { useMessages, useRead } from "./context";
import { type Search, searchOf } from "./draft";
import type { Read } from "./read";

/** The search whose rows are shown, less the reader's own preferences, and whether the toolbar has moved on from it. */
export function useShownSearch(): { search: Search; edited: boolean } {
  const { draft } = useMessages();
  const zone = useZone();
  const search = { ...useRead().search, avroNulls: undefined, avroUnions: undefined };
  try {
    return { search, edited: JSON.stringify(searchOf(draft, zone)) !== JSON.stringify(search) };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { search, edited: true };
  }
}

/** `search` with the times that the server made of such as -15m, so that it covers the same records later. */
export function pinned(search: Search, { start }: Read): Search {
  // A time before 1970 has no number that can be typed.
  const usable = (time = -1) => (time >= 0 ? time : undefined);
  return {
    ...search,
    from: usable(start?.from) ?? search.from,
    to: usable(start?.to) ?? search.to,
  };
}
