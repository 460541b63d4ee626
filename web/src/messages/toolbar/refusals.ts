import { useMemo } from "react";
import { useMessages } from "../context";
import type { Search } from "../draft";

/** The members of a read that each part of the toolbar answers for. */
const members = {
  filter: ["filter"],
  conditions: ["conditions"],
  partitions: ["partitions"],
  start: ["from", "offset", "fromGroup", "newest"],
  stop: ["to", "toOffset", "follow"],
  limit: ["limit", "recent"],
  latest: ["latest"],
  keySerde: ["keySerde"],
  valueSerde: ["valueSerde"],
  more: ["key", "isolation", "noIndex"],
} satisfies Record<string, (keyof Search)[]>;

/** `elsewhere` takes every refusal that no control does. */
export type Place = keyof typeof members | "elsewhere";

export interface Refusal {
  text: string;
  /** Which of the conditions, from 0. */
  row?: number;
}

/** There is one refusal at a time. */
export const refusalId = "toolbar-refusal";

/** The attributes of a control that was, or was not, refused. */
export function marksOf(refused: boolean) {
  return refused ? { "aria-invalid": true, "aria-describedby": refusalId } : {};
}

/** The refusal that belongs at `place`. Each refused Run gives a new object. */
export function useRefusal(place: Place) {
  const error = useMessages().refusal;
  const refusal = useMemo((): Refusal | undefined => {
    if (!error) return undefined;
    const [, name = "", index] = /^(\w+)(?:\[(\d+)\])?/.exec(error.member ?? "") ?? [];
    const [owner = "elsewhere"] =
      Object.entries(members).find(([, names]) => names.some((each) => each === name)) ?? [];
    if (owner !== place) return undefined;
    if (place !== "conditions" || index === undefined) return { text: error.message };
    const row = Number(index);
    const named = `Condition ${row + 1}: `;
    return { row, text: error.message.startsWith(named) ? error.message : named + error.message };
  }, [error, place]);
  return { refusal, invalid: Boolean(refusal), marks: marksOf(Boolean(refusal)) };
}
