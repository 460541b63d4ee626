import type { Api } from "../../api/types";
import { counted, formatCount } from "../../lib/format";

function listed(counts: Api["OffsetCounts"]): string {
  const mostListed = 6;
  const items = counts
    .slice(0, mostListed)
    .map(({ partition, offsets }) => `${counted(offsets, "offset")} of partition ${partition}`);
  return (
    items.join(", ") +
    (counts.length > mostListed ? `, and ${formatCount(counts.length - mostListed)} more` : "")
  );
}

/** What a read missed or saw imperfectly, a sentence or two for each kind. */
export function flawsOf(read: Api["Counts"]): string[] {
  const { lost, heldBack, framed, fallbacks, partial } = read;
  const noted = (note?: string) => (note ? ` (${note}).` : ".");
  const parts = (count: number) => counted(count, "key or value was", "keys or values were");
  return [
    lost.length > 0 && `Retention deleted records before they were read: ${listed(lost)}.`,
    heldBack.length > 0 &&
      `An open transaction holds back ${listed(heldBack)}. Reading uncommitted records includes them.`,
    framed > 0 &&
      `${counted(framed, "value has", "values have")} Schema Registry framing but got read as text, which a filter cannot search properly. Decoding takes a registry on the server and the Schema Registry serde.`,
    fallbacks > 0 &&
      `${parts(fallbacks)} taken as text, as the serde did not fit${noted(read.fallbackNote)}`,
    partial > 0 &&
      `${parts(partial)} ${read.bytes === null ? "withheld or " : ""}not decoded exactly${noted(read.partialNote)}`,
  ].filter((flaw) => flaw !== false);
}
