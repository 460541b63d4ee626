import type { UseQueryResult } from "@tanstack/react-query";
import { RefreshCw, Search, SearchX } from "lucide-react";
import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useMemo,
  useRef,
} from "react";
import { useNavigate } from "react-router";
import { explain } from "../api/problem";
import { counted, formatCount } from "../lib/format";
import { useZone } from "../lib/preferences";
import { formatTime } from "../lib/time";
import { Button, Input } from "./controls";
import { Empty, Loaded, Notice, Spinner } from "./feedback";
import { List, type ListHandle } from "./List";
import styles from "./listing.module.css";
import { useHistoryState } from "./useHistoryState";

// The parts that the screens around a List share.

/** The row of controls above a list. */
export function Bar({ children }: { children: ReactNode }) {
  return <div className={styles.bar}>{children}</div>;
}

/** A row of named values. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className={styles.facts}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value !== false && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

type Fetched = Pick<UseQueryResult, "dataUpdatedAt" | "isFetching" | "isRefetchError" | "error"> & {
  refetch: () => Promise<unknown>;
};

export function Refresh({ query }: { query: Fetched }) {
  const zone = useZone();
  return (
    <>
      {query.dataUpdatedAt > 0 && (
        <span className="soft">As of {formatTime(query.dataUpdatedAt, zone).slice(11, 19)}</span>
      )}
      <Button onClick={() => void query.refetch()}>
        {query.isFetching ? <Spinner /> : <RefreshCw />}Refresh
      </Button>
    </>
  );
}

/** Says when what is shown is old, because asking again failed. */
export function Stale({ query }: { query: Fetched }) {
  if (!query.isRefetchError) return null;
  return (
    <div className={styles.stale}>
      <Notice tone="warning">
        This could not be refreshed, and may be out of date. {explain(query.error)}
      </Notice>
    </div>
  );
}

function useSlashToFocus() {
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKeyDown = (event: globalThis.KeyboardEvent) => {
      const taken =
        event.target instanceof Element &&
        event.target.closest(
          "input:not([type=checkbox]), textarea, [contenteditable=true], [role=dialog], [role=menu]",
        );
      if (event.key !== "/" || event.ctrlKey || event.metaKey || taken) return;
      event.preventDefault();
      box.current?.focus();
      box.current?.select();
    };
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
  return box;
}

interface SearchedListProps<Row> extends Pick<
  ComponentProps<typeof List<Row>>,
  "label" | "columns" | "order" | "current" | "empty"
> {
  /** Such as "topic". */
  noun: string;
  query: UseQueryResult<Row[]>;
  /** A row's key, and what is searched. */
  nameOf: (row: Row) => string;
  linkOf: (row: Row) => string;
  /** Goes after the search box. */
  controls?: ReactNode;
  /** Why a name may be missing from the list. */
  missing?: ReactNode;
}

/** A list under a search box, which finds the names that hold every word typed. Enter opens the exact name, or else the first row. */
export function SearchedList<Row>({
  noun,
  query,
  nameOf,
  controls,
  missing,
  empty,
  ...rest
}: SearchedListProps<Row>) {
  const [text, setText] = useHistoryState(`${noun} search`, "");
  const box = useSlashToFocus();
  const list = useRef<ListHandle>(null);
  const navigate = useNavigate();
  const all = query.data;
  const rows = useMemo(() => {
    const words = text.toLowerCase().split(/\s+/);
    return (
      all?.filter((row) => words.every((word) => nameOf(row).toLowerCase().includes(word))) ?? []
    );
  }, [all, text, nameOf]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing || (event.key !== "ArrowDown" && event.key !== "Enter"))
      return;
    event.preventDefault();
    const exact = rows.find((row) => nameOf(row) === text.trim());
    if (event.key === "ArrowDown") list.current?.enter();
    else if (exact === undefined) list.current?.openFirst();
    else void navigate(rest.linkOf(exact));
  };
  const noMatch = (
    <Empty icon={SearchX} title={`No ${noun} matches`}>
      {missing}
    </Empty>
  );
  return (
    <>
      <Bar>
        <span className={styles.search}>
          <Search />
          <Input
            ref={box}
            type="search"
            autoFocus
            aria-label={`Search ${noun}s`}
            aria-keyshortcuts="/"
            placeholder={`Search ${noun}s`}
            value={text}
            onChange={(event) => setText(event.target.value)}
            onKeyDown={onKeyDown}
          />
          <kbd aria-hidden>/</kbd>
        </span>
        {controls}
        <span role="status" className={styles.count}>
          {all &&
            `${rows.length < all.length ? `${formatCount(rows.length)} of ` : ""}${counted(all.length, noun)}`}
        </span>
      </Bar>
      <Stale query={query} />
      <Loaded query={query}>
        {({ length }) => (
          <List
            {...rest}
            ref={list}
            rows={rows}
            keyOf={nameOf}
            resetBy={text}
            empty={length > 0 ? noMatch : empty}
            onLeave={() => box.current?.focus()}
          />
        )}
      </Loaded>
    </>
  );
}
