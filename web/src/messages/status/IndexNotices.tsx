import type { ReactNode } from "react";
import type { Api } from "../../api/types";
import { visible } from "../../lib/visible";
import { Notice } from "../../ui/feedback";

interface IndexNoticesProps {
  counts: Pick<Api["Counts"], "indexNote" | "wordHint">;
  /** A small button that runs the search again for whole words. */
  offer: ReactNode;
}

/** Why an index did not speed a search up. The search misses nothing either way, so these are no warnings. */
export function IndexNotices({ counts: { indexNote, wordHint }, offer }: IndexNoticesProps) {
  return (
    <>
      {wordHint && (
        <Notice tone="neutral" actions={offer}>
          The index can speed this search up if the text is a whole word, such as a full id.
        </Notice>
      )}
      {indexNote && (
        <Notice tone="neutral">
          {visible(indexNote.replace(/^./, (first) => first.toUpperCase()))}.
        </Notice>
      )}
    </>
  );
}
