import type { Api } from "../../api/types";
import { counted, formatCount } from "../../lib/format";
import { visible } from "../../lib/visible";

function listed(items: string[]): string {
  const mostListed = 6;
  return (
    items.slice(0, mostListed).join(", ") +
    (items.length > mostListed ? `, and ${formatCount(items.length - mostListed)} more` : "")
  );
}

const offsetsIn = (counts: Api["OffsetCounts"]) =>
  listed(
    counts.map(
      ({ partition, offsets }) => `${counted(offsets, "offset")} of partition ${partition}`,
    ),
  );

const placesIn = (passed: NonNullable<Api["Counts"]["passed"]>) =>
  listed(
    passed.map(
      ({ partition, offset, lastOffset }) =>
        `${lastOffset ? `offsets ${offset} to ${lastOffset}` : `offset ${offset}`} of partition ${partition}`,
    ),
  );

/** Which ceiling a read stopped at. */
export function ceilingText(start: Api["StartEvent"] | undefined, end: Api["EndEvent"]): string {
  return end.stop === "scan-ceiling"
    ? `Stopped at the ${formatCount(start?.maxScan ?? end.scanned)}-record scan ceiling.`
    : `Ran out of time after ${start?.maxSeconds ?? end.seconds} s.`;
}

/** What a read missed or saw imperfectly, a sentence or two for each kind. */
export function flawsOf(read: Api["Counts"]): string[] {
  const { lost, passed = [], unsearched = [], heldBack, framed, fallbacks, partial } = read;
  const { keyless = 0, notNumbers = [], absent = [], moreFields } = read;
  const noted = (note?: string) => (note ? ` (${note}).` : ".");
  const parts = (count: number) => counted(count, "key or value was", "keys or values were");
  return [
    lost.length > 0 && `Retention deleted records before they were read: ${offsetsIn(lost)}.`,
    passed.length > 0 && `Passed without being searched: ${placesIn(passed)}.`,
    heldBack.length > 0 &&
      `An open transaction holds back ${offsetsIn(heldBack)}. Reading uncommitted records includes them.`,
    ...unsearched
      .filter(({ format }) => format !== "framed" || framed === 0)
      .map(
        ({ count, part, warning }) =>
          `${counted(count, part)} could not be searched: ${warning.replace(/^.*?: /, "")}.`,
      ),
    framed > 0 &&
      `${counted(framed, "value has", "values have")} Schema Registry framing but got read as text, which a filter cannot search properly. Decoding takes a registry on the server.`,
    fallbacks > 0 &&
      `${parts(fallbacks)} taken as text, as the serde did not fit${noted(read.fallbackNote)}`,
    partial > 0 &&
      `${parts(partial)} ${read.bytes === null ? "withheld or " : ""}not decoded exactly${noted(read.partialNote)}`,
    keyless > 0 &&
      `Latest per key left out ${counted(keyless, "record that has", "records that have")} no key.`,
    ...notNumbers.map(
      ({ stat, count }) =>
        `${visible(stat)} left out ${counted(count, "value that is not a number", "values that are not numbers")}.`,
    ),
    absent.length > 0 && `No match has ${absent.map((target) => visible(target)).join(" or ")}.`,
    moreFields === true &&
      "The records have more fields than this list holds, and some counts may be too low.",
  ].filter((flaw) => flaw !== false);
}
