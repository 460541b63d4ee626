import { sentence } from "../../api/problem";
import type { Api } from "../../api/types";
import { visible } from "../../lib/visible";
import { noCounts } from "../../messages/counts";
import { flawsOf } from "../../messages/status/flaws";

/** What a read of many topics missed or saw imperfectly. Each names its topic, where that is known. */
export function omissionsOf(end: Api["EndEvent"]): string[] {
  const { failedTopics = [], lost, heldBack, unsearched = [] } = end;
  const topics = new Set([...lost, ...heldBack, ...unsearched].map(({ topic }) => topic));
  const flawsIn = (name: string) => {
    const isIn = ({ topic }: { topic: string }) => topic === name;
    return flawsOf({
      ...noCounts,
      lost: lost.filter(isIn),
      heldBack: heldBack.filter(isIn),
      unsearched: unsearched.filter(isIn),
    }).map((flaw) => `${name}: ${flaw}`);
  };
  const framed = unsearched.some(({ format }) => format === "framed") ? 0 : end.framed;
  return [
    ...failedTopics.map(({ topic, reason }) => `${topic} could not be read. ${sentence(reason)}`),
    ...[...topics].flatMap(flawsIn),
    ...flawsOf({ ...end, lost: [], heldBack: [], unsearched: [], framed }),
  ].map(visible);
}
