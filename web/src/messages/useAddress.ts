import { useEffect, useEffectEvent, useRef, useState } from "react";
import { NavigationType, useLocation, useNavigate, useNavigationType } from "react-router";
import { type Search, searchOf, usualDraft } from "./draft";
import { fragmentOf, type Linked } from "./link";
import { isSame } from "./read";

/**
 * Keeps the address a link to what is shown, with an entry in the history for each search. It calls `open`
 * for an address that came from elsewhere, as with Back. `search` is undefined from then until one has run.
 */
export function useAddress({ search, columns, record, summary }: Linked, open: () => void): void {
  const location = useLocation();
  const navigate = useNavigate();
  const arrival = useNavigationType();
  /** Marks the entries that this screen adds. */
  const [author] = useState(Math.random);

  const onArrival = useEffectEvent(() => {
    const state = location.state as { author?: number } | null;
    if (arrival !== NavigationType.Push || state?.author !== author) open();
  });
  useEffect(() => onArrival(), [location]);

  const write = useEffectEvent((fragment: string, isNew: boolean) => {
    // This screen stays until the next is drawn, and the address is that one's by then.
    if (window.location.pathname !== location.pathname) return;
    if (isNew) void navigate(location.pathname + fragment, { state: { author } });
    else history.replaceState(history.state, "", location.pathname + fragment);
  });
  const entry = useRef<Search>(undefined);
  useEffect(() => {
    const before = entry.current;
    entry.current = search;
    if (!search) return;
    const isUsual = isSame(search, searchOf(usualDraft, "UTC"));
    const fragment = fragmentOf({ search: isUsual ? undefined : search, columns, record, summary });
    if (before && !isSame(before, search)) return write(fragment, true);
    // Browsers refuse a flood of history changes, which a held arrow key would cause.
    const timer = setTimeout(() => write(fragment, false), 150);
    return () => clearTimeout(timer);
  }, [search, columns, record, summary]);
}
