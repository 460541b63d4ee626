import {
  createContext,
  type ReactNode,
  use,
  useCallback,
  useEffect,
  useMemo,
  useState,
} from "react";
import { ApiError } from "../api/problem";
import type { Api } from "../api/types";
import { usePreferences, useZone } from "../lib/preferences";
import { useStore } from "../lib/store";
import { useSetAside } from "../lib/typed";
import { unheldIn } from "../searches/fit";
import { type Draft, draftOf, type Search, searchOf, usualDraft } from "./draft";
import { parseFragment, type Position } from "./link";
import { isSame, type Read, Reader, type RunOptions } from "./read";
import { type Grouping, isEmpty, noGrouping, splitSummary } from "./summary/grouping";
import { useAddress } from "./useAddress";

export type View = "records" | "summary";

/** What the parts of the Messages screen share, apart from the read itself. */
export interface Messages {
  cluster: string;
  topic: Api["Topic"];
  reader: Reader;
  draft: Draft;
  edit: (change: Partial<Draft>) => void;
  /** Edits, and then starts a read. */
  run: (change?: Partial<Draft>, options?: RunOptions) => void;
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
  view: View;
  setView: (view: View) => void;
  /** What the Summarise view works out. It is kept while the records are shown. */
  grouping: Grouping;
  setGrouping: (grouping: Grouping) => void;
  /** The grouping, while it is shown and is not empty. */
  summary: Grouping | undefined;
}

const Context = createContext<Messages | undefined>(undefined);

export function useMessages(): Messages {
  return use(Context)!;
}

/** The current read, which changes many times a second while it runs. */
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

/** A record stays open while only the way that it is decoded changes. */
const soughtBy = (search: Search) => ({ ...search, keySerde: undefined, valueSerde: undefined });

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
  const [view, setView] = useState<View>("records");
  const [grouping, setGrouping] = useState(noGrouping);
  const summary = view === "summary" && !isEmpty(grouping) ? grouping : undefined;

  const edit = useCallback((change: Partial<Draft>) => {
    setDraft((before) => ({ ...before, ...change }));
    setRefusal(undefined);
  }, []);

  const start = useCallback(
    async (next: Draft, options?: RunOptions) => {
      setDraft(next);
      setRefusal(undefined);
      setAttempts((count) => count + 1);
      try {
        const search = searchOf(next, zone);
        const before = reader.store.get().search;
        const sent = {
          ...search,
          ...(avroNulls !== "show" && { avroNulls }),
          ...(avroUnions !== "plain" && { avroUnions }),
        };
        if (!(await reader.run(sent, options))) return;
        setRan({ ...search, ...options?.pins });
        if (!options?.pins && !isSame(soughtBy(before), soughtBy(sent))) select(undefined);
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

  useAddress({ search: ran, columns, record: selected, summary }, () => {
    const linked = parseFragment(window.location.hash);
    setRan(undefined);
    setColumns(linked.columns ?? []);
    select(linked.record);
    const { rest, grouping: inSearch } = splitSummary(linked.search ?? {});
    const { cursor, pass, ...search } = rest;
    const unheld = unheldIn({ topics: [topic.name], ...search }, zone);
    if (linked.damaged) setRefusal(damagedLink);
    else if (unheld.length > 0) setRefusal(unheldLink(unheld));
    else {
      const next = linked.search ? draftOf(search, zone) : usualDraft;
      const asked = linked.summary ?? inSearch;
      setView(asked ? "summary" : "records");
      if (asked) setGrouping(asked);
      void start(next, { pins: { cursor, pass }, returning: true });
    }
  });
  useEffect(() => () => reader.halt(), [reader]);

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
      view,
      setView,
      grouping,
      setGrouping,
      summary,
      starting: attempts > 0,
      run: (change, options) => void start({ ...draft, ...change }, options),
    }),
    [
      cluster,
      topic,
      reader,
      draft,
      edit,
      refusal,
      selected,
      chosen,
      columns,
      view,
      grouping,
      summary,
      attempts,
      start,
    ],
  );
  // After a new sign-in the address is run again, and the toolbar gets back what was typed since.
  const typed = useSetAside("toolbar", draft);
  useEffect(() => typed && setDraft(typed), [typed]);
  return <Context value={messages}>{children}</Context>;
}
