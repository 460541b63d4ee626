import type { Api } from "../api/types";

/** What a read has covered and missed, over all the times that it was continued. */
export type Counts = Api["Counts"] & {
  /** How much of the range is covered. Null while following. */
  share: number | null;
};

export const noCounts: Counts = {
  scanned: 0,
  skipped: 0,
  matched: 0,
  bytes: 0,
  seconds: 0,
  share: 0,
  fallbacks: 0,
  partial: 0,
  framed: 0,
  lost: [],
  heldBack: [],
  passed: [],
  unsearched: [],
};

type Unsearched = NonNullable<Counts["unsearched"]>[number];

/** One entry for each part and format. Its `warning` keeps the first entry's count. */
function summed(entries: Unsearched[]): Unsearched[] {
  const kinds = new Map<string, Unsearched>();
  for (const entry of entries) {
    const kind = `${entry.part} ${entry.format}`;
    const earlier = kinds.get(kind);
    kinds.set(kind, earlier ? { ...earlier, count: earlier.count + entry.count } : entry);
  }
  return [...kinds.values()];
}

/** Adds to `base` the counts and the share of a read that went on from it. */
export function added(base: Counts, more: Api["Counts"], share: number | null): Counts {
  return {
    scanned: base.scanned + more.scanned,
    skipped: base.skipped + more.skipped,
    indexNote: base.indexNote ?? more.indexNote,
    wordHint: base.wordHint ?? more.wordHint,
    matched: base.matched + more.matched,
    bytes: more.bytes === null ? null : (base.bytes ?? 0) + more.bytes,
    seconds: base.seconds + more.seconds,
    share: share === null ? null : (base.share ?? 0) + (1 - (base.share ?? 0)) * share,
    fallbacks: base.fallbacks + more.fallbacks,
    fallbackNote: base.fallbackNote ?? more.fallbackNote,
    partial: base.partial + more.partial,
    partialNote: base.partialNote ?? more.partialNote,
    framed: base.framed + more.framed,
    lost: [...base.lost, ...more.lost],
    passed: [...(base.passed ?? []), ...(more.passed ?? [])],
    unsearched: summed([...(base.unsearched ?? []), ...(more.unsearched ?? [])]),
    heldBack: more.heldBack.length > 0 ? more.heldBack : base.heldBack,
    // Each read counts all of those in the range that it has left.
    keyless: Math.max(base.keyless ?? 0, more.keyless ?? 0),
  };
}

/** Whether no record was lost or passed, nor put to a filter that could not see it. */
export function isThorough(counts: Counts, filtered: boolean): boolean {
  const { lost, passed = [], unsearched = [], framed, partial, bytes } = counts;
  const unseen = framed > 0 || (bytes === null && partial > 0);
  return lost.length + passed.length + unsearched.length === 0 && !(filtered && unseen);
}
