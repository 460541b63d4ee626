import { useEffect, useState } from "react";
import { useLocation } from "react-router";
import { useUser } from "../api/queries";

/** The states are kept in memory and by user, as the address and the browser's history outlast a sign-in. */
const kept = new Map<string, unknown>();

/** State that Back and Forward bring back with their page. `name` tells a page's states apart. */
export function useHistoryState<T>(name: string, first: T) {
  const { key, pathname } = useLocation();
  const place = JSON.stringify([useUser().name, key, pathname, name]);
  const [value, setValue] = useState(() => (kept.has(place) ? (kept.get(place) as T) : first));
  useEffect(() => void kept.set(place, value), [place, value]);
  return [value, setValue] as const;
}
