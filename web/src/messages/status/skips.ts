import type { Api } from "../../api/types";
import { counted } from "../../lib/format";

type Covered = Pick<Api["Counts"], "scanned" | "skipped">;

/** What an index spared a read, to follow its other counts. Empty when that is nothing. */
export function skippedClause({ skipped }: Covered): string {
  return skipped > 0 ? `, ${counted(skipped, "offset")} skipped by the index` : "";
}

/** What a search with no match went through, as the start of a sentence. */
export function searchedText({ scanned, skipped }: Covered): string {
  const searched = `Searched ${counted(scanned, "record")}`;
  if (skipped === 0) return searched;
  const ruledOut = `index ruled out ${counted(skipped, "offset")}`;
  return scanned === 0 ? `The ${ruledOut}` : `${searched} and the ${ruledOut}`;
}
