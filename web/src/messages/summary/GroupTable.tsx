import { useMemo } from "react";
import { formatCount } from "../../lib/format";
import { useZone } from "../../lib/preferences";
import { visible } from "../../lib/visible";
import { type Column, List } from "../../ui/List";
import { isTime } from "./grouping";
import type { Group, Groups } from "./groups";
import styles from "./Summary.module.css";
import { statLabel, targetLabel, type Value } from "./values";
import { ValueText } from "./ValueText";

const orderOf = ({ type, text }: Value) =>
  type === "null" ? null : type === "number" ? Number(text) : text;

function columnsOf({ grouping, groups }: Groups, zone: string): Column<Group>[] {
  const largest = Math.max(...groups.map(({ count }) => count));
  const targets = grouping.by.map((target, at): Column<Group> => ({
    header: visible(target) + (isTime(target) ? ` (${zone})` : ""),
    sortBy: ({ by }) => orderOf(by[at]!),
    cell: ({ by }) => {
      const label = targetLabel(target, by[at]!, zone);
      return (
        <ValueText
          value={isTime(target) ? { type: "string", text: label } : by[at]!}
          label={label}
        />
      );
    },
  }));
  const counts: Column<Group> = {
    header: "Count",
    kind: "number",
    sortBy: ({ count }) => count,
    cell: ({ count }) => (
      <>
        {formatCount(count)}
        <span aria-hidden className={styles.share}>
          <span style={{ width: `${(100 * count) / largest}%` }} />
        </span>
      </>
    ),
  };
  const figures = grouping.stats.map((stat, at): Column<Group> => ({
    header: visible(stat),
    kind: "number",
    sortBy: ({ stats }) => orderOf(stats[at]!),
    cell: ({ stats }) => (
      <span className="truncate" title={stats[at]!.text}>
        {statLabel(stat, stats[at]!, zone)}
      </span>
    ),
  }));
  return [...targets, counts, ...figures];
}

export function GroupTable({ grouping, groups }: Groups) {
  const zone = useZone();
  const columns = useMemo(() => columnsOf({ grouping, groups }, zone), [grouping, groups, zone]);
  return (
    <List label="Groups" rows={groups} columns={columns} keyOf={({ by }) => JSON.stringify(by)} />
  );
}
