import { ApiError, explain, sentence } from "../api/problem";
import type { Api } from "../api/types";
import { counted, formatCount } from "../lib/format";

// How a write ended, in words. Produce and Replay share them.

/** What went wrong with a write of `count` records. Undefined when all were sent. */
export function shortfallOf(written: Api["Written"], count: number): string | undefined {
  const { sent, inDoubt, firstMissing, error } = written;
  if (!error && sent >= count) return undefined;
  return [
    `Sent ${formatCount(sent)} of ${counted(count, "record")}.`,
    inDoubt > 0 && `${formatCount(inDoubt)} more may have arrived.`,
    firstMissing !== undefined &&
      count > 1 &&
      `The first with no acknowledgement is number ${formatCount(firstMissing)}.`,
    error && sentence(error.detail),
  ]
    .filter(Boolean)
    .join(" ");
}

export function failureOf(error: Error, dryRun: boolean, cause = explain(error)): string {
  // Without the server's own answer, there is no telling how far it got.
  const isInDoubt =
    !dryRun &&
    (!(error instanceof ApiError) || error.code === "offline" || error.code === "internal");
  return isInDoubt
    ? `${cause} The records may have been sent, so look at the topic before you send them again.`
    : `Nothing was sent. ${cause}`;
}
