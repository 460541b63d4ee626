import {
  createContext,
  type ReactNode,
  use,
  useCallback,
  useEffect,
  useEffectEvent,
  useMemo,
  useState,
} from "react";
import { useLocation } from "react-router";
import { ApiError } from "../api/problem";
import type { Api } from "../api/types";
import { usePreferences, useZone } from "../lib/preferences";
import { useStore } from "../lib/store";
import { unheldIn } from "../searches/fit";
import { type Draft, draftOf, type Search, searchOf, usualDraft } from "./draft";
import { fragmentOf, parseFragment, type Position } from "./link";
import { type Read, Reader } from "./read";

/** What the parts of the Messages screen share, apart from the read itself. */
export interface Messages {
  cluster: string;
  topic: Api["Topic"];
  reader: Reader;
  draft: Draft;
  edit: (change: Partial<Draft>) => void;
  /** Edits, and then starts a read. */
  run: (change?: Partial<Draft>) => void;
  /** Run was pressed, and the server has yet to take or refuse the read. */
  starting: boolean;
  /** Why the last Run did not start. An edit clears it. */
  refusal: ApiError | undefined;
  /** The record in the detail pane, which need not be among the rows. */
  selected: Position | undefined;
  select: (position: Position | undefined) => void;
  /** The ticked rows, by `idOf`. A new read clears them. */
  chosen: ReadonlyMap<string, Position>;
  choose: (chosen: ReadonlyMap<string, Position>) => void;
  /** Paths into the value, shown as columns. */
  columns: string[];
  setColumns: (columns: string[]) => void;
}

const Context = createContext<Messages | undefined>(undefined);

export function useMessages(): Messages {
  return use(Context)!;
}

/** It changes many times a second while a read runs. */
export function useRead(): Read {
  return useStore(useMessages().reader.store);
}

const damagedLink = new ApiError({
  code: "invalid",
  detail: "the search in this link is damaged, perhaps cut short, so it was not run",
});

const unheldLink = (members: string[]) =>
  new ApiError({
    code: "invalid",
    detail: `the toolbar cannot hold this link's ${members.join(", ")}, so it was not run`,
  });

export function MessagesProvider({
  cluster,
  topic,
  children,
}: {
  cluster: string;
  topic: Api["Topic"];
  children: ReactNode;
}) {
  const zone = useZone();
  const { avroNulls, avroUnions } = usePreferences();
  const [reader] = useState(() => new Reader(cluster, topic.name));
  const [draft, setDraft] = useState(usualDraft);
  const [ran, setRan] = useState<Search>();
  const [attempts, setAttempts] = useState(0);
  const [refusal, setRefusal] = useState<ApiError>();
  const [selected, select] = useState<Position>();
  const [chosen, choose] = useState<Messages["chosen"]>(new Map());
  const [columns, setColumns] = useState<string[]>([]);

  const edit = useCallback((change: Partial<Draft>) => {
    setDraft((before) => ({ ...before, ...change }));
    setRefusal(undefined);
  }, []);

  const start = useCallback(
    async (next: Draft) => {
      setDraft(next);
      setRefusal(undefined);
      setAttempts((count) => count + 1);
      try {
        const search = searchOf(next, zone);
        const taken = await reader.run({
          ...search,
          ...(avroNulls !== "show" && { avroNulls }),
          ...(avroUnions !== "plain" && { avroUnions }),
        });
        if (!taken) return;
        setRan(search);
        choose(new Map());
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        setRefusal(error);
      } finally {
        setAttempts((count) => count - 1);
      }
    },
    [reader, zone, avroNulls, avroUnions],
  );

  const open = useEffectEvent(() => {
    const linked = parseFragment(window.location.hash);
    setColumns(linked.columns ?? []);
    select(linked.record);
    const unheld = unheldIn({ topics: [topic.name], ...linked.search }, zone);
    if (linked.damaged) setRefusal(damagedLink);
    else if (unheld.length > 0) setRefusal(unheldLink(unheld));
    else void start(linked.search ? draftOf(linked.search, zone) : usualDraft);
  });
  const location = useLocation();
  useEffect(() => open(), [location]);
  useEffect(() => () => reader.halt(), [reader]);

  // The address always links to what is shown. The router is not told, as that would open it again.
  useEffect(() => {
    if (!ran) return;
    const isUsual = JSON.stringify(ran) === JSON.stringify(searchOf(usualDraft, zone));
    const fragment = fragmentOf({ search: isUsual ? undefined : ran, columns, record: selected });
    // Browsers refuse a flood of these, which a held arrow key would cause.
    const timer = setTimeout(() => {
      // This screen stays until the next is drawn, and the address is that one's by then.
      if (window.location.pathname === location.pathname)
        history.replaceState(history.state, "", location.pathname + fragment);
    }, 150);
    return () => clearTimeout(timer);
  }, [ran, columns, selected, zone, location]);

  const messages = useMemo<Messages>(
    () => ({
      cluster,
      topic,
      reader,
      draft,
      edit,
      refusal,
      selected,
      select,
      chosen,
      choose,
      columns,
      setColumns,
      starting: attempts > 0,
      run: (change) => void start({ ...draft, ...change }),
    }),
    [cluster, topic, reader, draft, edit, refusal, selected, chosen, columns, attempts, start],
  );
  return <Context value={messages}>{children}</Context>;
}
