import type { Api } from "../api/types";
import { paths } from "../app/paths";
import type { Search } from "./draft";
import { type Grouping, groupingIn } from "./summary/grouping";

export interface Position {
  partition: number;
  offset: number;
}

/** What a link holds after its `#`, which no server sees. People keep links, so members are only ever added. */
export interface Linked {
  search?: Search;
  /** Paths into the value, shown as columns. */
  columns?: string[];
  record?: Position;
  /** It opens the Summarise view. */
  summary?: Grouping;
}

export function fragmentOf({ search, columns = [], record, summary }: Linked): string {
  const members = new URLSearchParams();
  if (search) members.set("search", JSON.stringify(search));
  for (const column of columns) members.append("column", column);
  if (record) members.set("record", `${record.partition}-${record.offset}`);
  for (const target of summary?.by ?? []) members.append("by", target);
  for (const stat of summary?.stats ?? []) members.append("stat", stat);
  if (summary?.top) members.set("top", String(summary.top));
  return members.size > 0 ? `#${members}` : "";
}

/** The console's path to a topic's Messages screen, with `linked` in its fragment. */
export function linkTo(cluster: string, topic: string, linked: Linked): string {
  return paths.messages(cluster, topic) + fragmentOf(linked);
}

type Check = (value: unknown) => boolean;
const is =
  (...types: string[]): Check =>
  (value) =>
    types.includes(typeof value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);
const isFilter: Check = (value) => {
  const { mode, text } = { ...(value as Partial<Search["filter"]>) };
  return (
    ["contains", "regex", "jsonpath", "script"].includes(String(mode)) && typeof text === "string"
  );
};

const isPlace: Check = (value) => {
  const { topic, partition, offset } = { ...(value as Partial<Api["RecordPlace"]>) };
  return is("string")(topic) && is("number")(partition) && is("number")(offset);
};

/** For a member that the toolbar has no control for. `unheldIn` decides whether such a link may run. */
const notHeld: Check = () => true;

/**
 * The check of each member of the API's `Search`. When a read option is added to the API, tsc
 * fails here until the option has a check, or `notHeld`.
 */
const checks = new Map(
  Object.entries({
    partitions: listOf(is("number")),
    conditions: listOf(is("string")),
    filter: isFilter,
    from: is("number", "string"),
    to: is("number", "string"),
    offset: is("number"),
    toOffset: is("number"),
    recent: is("number"),
    limit: is("number"),
    fromGroup: is("string"),
    cursor: is("string"),
    pass: listOf(isPlace),
    key: is("string"),
    keySerde: is("string"),
    valueSerde: is("string"),
    isolation: is("string"),
    newest: is("boolean"),
    follow: is("boolean"),
    latest: is("boolean"),
    noIndex: is("boolean"),
    by: listOf(is("string")),
    stats: listOf(is("string")),
    top: is("number"),
    fields: notHeld,
    sort: notHeld,
    topics: notHeld,
    lateness: notHeld,
    keyPartition: notHeld,
    avroNulls: notHeld,
    avroUnions: notHeld,
    maxScan: notHeld,
    maxTime: notHeld,
    maxRate: notHeld,
    brokerTimeout: notHeld,
  } satisfies Record<keyof Search, Check>),
);

function parseSearch(text: string): Search | undefined {
  try {
    const given: unknown = JSON.parse(text);
    if (typeof given !== "object" || given === null || Array.isArray(given)) return undefined;
    const members = Object.entries(given).filter(([, value]) => value !== null);
    return members.every(([name, value]) => checks.get(name)?.(value) ?? true)
      ? Object.fromEntries(members)
      : undefined;
  } catch {
    return undefined;
  }
}

/** Reads a link's fragment. It is `damaged` if its search cannot be read, as when a chat program cut the link. */
export function parseFragment(fragment: string): Linked & { damaged: boolean } {
  const members = new URLSearchParams(fragment.slice(1));
  const text = members.get("search");
  const search = text === null ? undefined : parseSearch(text);
  const [, partition, offset] = /^(\d+)-(\d+)$/.exec(members.get("record") ?? "") ?? [];
  const top = members.get("top");
  const summary = groupingIn({
    by: members.getAll("by"),
    stats: members.getAll("stat"),
    top: top === null ? undefined : Number(top),
  });
  return {
    search,
    summary,
    columns: members.getAll("column"),
    record: offset ? { partition: Number(partition), offset: Number(offset) } : undefined,
    damaged: (text !== null && !search) || (!summary && (members.has("by") || members.has("stat"))),
  };
}
