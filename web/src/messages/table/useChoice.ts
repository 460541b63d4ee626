import { useMemo, useRef } from "react";
import { Store } from "../../lib/store";
import { useMessages } from "../context";
import { idOf, type Row } from "../read";

/** How many of the chosen rows are not shown, because of the filter box. */
export const hiddenChoices = new Store(0);

export interface Choice {
  /** How many of the shown rows are chosen. */
  extent: "none" | "some" | "all";
  /** With `range`, the rows back to the one last toggled follow suit. */
  toggle: (row: Row, range: boolean) => void;
  toggleAll: () => void;
}

export function useChoice(rows: readonly Row[]): Choice {
  const { chosen, choose } = useMessages();
  const anchor = useRef<Row>(undefined);
  const extent = useMemo(() => {
    const isChosen = (row: Row) => chosen.has(idOf(row));
    if (chosen.size === 0 || !rows.some(isChosen)) return "none";
    return rows.every(isChosen) ? "all" : "some";
  }, [rows, chosen]);

  const set = (some: readonly Row[], wanted: boolean) => {
    const next = new Map(chosen);
    for (const { partition, offset } of some) {
      const position = { partition, offset };
      if (wanted) next.set(idOf(position), position);
      else next.delete(idOf(position));
    }
    choose(next);
  };
  return {
    extent,
    toggle: (row, range) => {
      const to = rows.indexOf(row);
      const from = range && anchor.current ? rows.indexOf(anchor.current) : -1;
      anchor.current = row;
      set(
        from < 0 ? [row] : rows.slice(Math.min(from, to), Math.max(from, to) + 1),
        !chosen.has(idOf(row)),
      );
    },
    toggleAll: () => set(rows, extent !== "all"),
  };
}
