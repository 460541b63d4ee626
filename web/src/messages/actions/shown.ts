import { ApiError } from "../../api/problem";
import { useZone } from "../../lib/preferences";
import { useMessages, useRead } from "../context";
import { type Search, searchOf } from "../draft";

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
