import { counted } from "../../lib/format";
import { isFiltered, isFromNow, type Search } from "../draft";
import { isCeiling, type Read } from "../read";
import { pinned, sharedIn } from "../shown";
import { countedRows } from "../status/range";
import type { Answer } from "./ask";

/**
 * The search for all that the read would match with no limit. After a follow, that is the matches so
 * far. Most recent with no filter is only how a topic opens, so it stands for the whole topic.
 */
export function everyMatch(read: Read): Search {
  const ran = pinned(sharedIn(read), read);
  return {
    ...ran,
    ...(isFromNow(ran) && { cursor: read.origin }),
    recent: isFiltered(ran) ? ran.recent : undefined,
    limit: undefined,
    newest: undefined,
    follow: undefined,
  };
}

/** What an answer is of, such as "all 12 matches". */
export function coverageOf({ search, end }: Answer<unknown>, follows: boolean): string {
  const rows = countedRows(end.matched, search);
  if (isCeiling(end.stop)) return `only the first ${rows}`;
  if (search.recent) return `${rows} among the newest ${counted(search.recent, "record")}`;
  if (follows) return `${rows} at the time of counting`;
  return end.complete && end.matched > 1 ? `all ${rows}` : rows;
}
