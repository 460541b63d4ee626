import type { Api } from "../../api/types";
import { isCeiling, type Read } from "../read";
import type { Answer, Ask } from "../summary/ask";
import { grains, isUsable, type Stamp } from "./buckets";
import type { Tally } from "./tally";

// The server counts by a fixed length of time, and how long the matches span is known only
// afterwards. So the length is a guess with a wide margin on both sides, and a bad guess costs
// another read.

const wantedBuckets = 300;
const fewestBuckets = 20;
const mostBuckets = 50_000;

const grainFor = (span: number) => grains.findLast((grain) => span / grain >= wantedBuckets) ?? 1;

function spanOf(stamps: readonly Stamp[]): number {
  let [first, last] = [Infinity, -Infinity];
  for (const { timestamp } of stamps) {
    if (!isUsable(timestamp)) continue;
    first = Math.min(first, timestamp);
    last = Math.max(last, timestamp);
  }
  return Math.max(0, last - first);
}

/** How long all the matches span, if the rest of the topic was written at the pace of the rows. */
export function likelySpan(
  { rows, scanned, skipped, start }: Read,
  { partitions }: Api["Topic"],
): number {
  const records = partitions.reduce((sum, each) => sum + (each.end ?? 0) - (each.start ?? 0), 0);
  const seen = spanOf(rows);
  const range = start?.from === undefined ? Infinity : (start.to ?? Date.now()) - start.from;
  return Math.max(seen, Math.min(range, ((seen + 1) * records) / Math.max(1, scanned + skipped)));
}

function stampOf(line: string): Stamp {
  const { by, count } = JSON.parse(line) as Api["GroupEvent"];
  return { timestamp: typeof by[0] === "number" ? by[0] : -1, count };
}

/** Has the server count every match by time. `span` is a guess at how long they span. */
export async function countAll(ask: Ask, span: number): Promise<Answer<Tally>> {
  let mayRefine = true;
  for (let grain = grainFor(span); ;) {
    const coarser = grains.find((each) => each > grain);
    const reply = await ask({ by: [`time:${grain}ms`], top: coarser && mostBuckets });
    const stamps = reply.content.map(stampOf);
    const { groups = 0, stop } = reply.end;
    const found = spanOf(stamps) + grain;
    if (coarser && groups > stamps.length) {
      grain = Math.max(coarser, grainFor(found));
      mayRefine = false;
    } else if (mayRefine && grain > 1 && found < fewestBuckets * grain && !isCeiling(stop)) {
      grain = grainFor(found);
    } else return { ...reply, content: { grain, stamps } };
  }
}
