import { parseJson, valueAt } from "../../lib/json";
import { useMessages } from "../context";
import { type Grouping, mostGroups } from "./grouping";
import { type Asked, useAnswer } from "./useAnswer";
import { type Value, valueOf } from "./values";

export interface Group {
  /** One for each target. */
  by: Value[];
  count: number;
  /** One for each statistic. */
  stats: Value[];
}

export interface Groups {
  grouping: Grouping;
  groups: Group[];
}

/** Reads a `group` event. */
export function groupOf(line: string, { stats }: Grouping): Group {
  const event = parseJson(line)!;
  const at = (...steps: (string | null)[]) =>
    valueAt(event, steps).map((each) => valueOf(each, line));
  return {
    by: at("by", null),
    count: Number(at("count")[0]?.text),
    stats: stats.map((stat) => at("stats", stat)[0] ?? { type: "null", text: "null" }),
  };
}

/** The groups of the Summarise view, which are read only while that is shown. */
export function useGroups(): Asked<Groups> {
  const { summary, grouping } = useMessages();
  return useAnswer(summary && JSON.stringify(summary), async (ask) => {
    const reply = await ask({ ...grouping, top: grouping.top ?? mostGroups });
    const groups = reply.content.map((line) => groupOf(line, grouping));
    return { ...reply, content: { grouping, groups } };
  });
}
