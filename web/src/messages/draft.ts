import { ApiError } from "../api/problem";
import type { Api } from "../api/types";
import { formatCount } from "../lib/format";
import { type Edge, parseTime, rangeFault, timeText } from "../lib/time";
import { type Condition, gapIn, spell, unspellAll } from "./condition";

export type Search = Api["Search"];
export type Mode = NonNullable<Search["filter"]>["mode"];
export type Start = "recent" | "newest" | "beginning" | "time" | "offset" | "group" | "now";
export type Stop = "end" | "time" | "offset" | "follow";

/** What the toolbar holds, as typed. */
export interface Draft {
  /** Empty for all. */
  partitions: number[];
  /** Undefined until the user chooses one. See `startIn`. */
  start: Start | undefined;
  /** The time, offset or group. */
  startAt: string;
  stop: Stop;
  stopAt: string;
  limit: string;
  /** Empty for the topic's own, which is not sent: a masked topic chooses it record by record. */
  keySerde: string;
  valueSerde: string;
  mode: Mode;
  /** The text in the filter box, in every mode but Script. */
  text: string;
  script: string;
  /** Contains and Regex search keys and headers too. */
  anywhere: boolean;
  /** Contains finds only whole words. */
  word: boolean;
  conditions: Condition[];
  /** Only records with exactly this key. Empty for any. */
  key: string;
  uncommitted: boolean;
  noIndex: boolean;
  /** Only each key's last record. A read that follows leaves it out. */
  latest: boolean;
}

export const largestLimit = 100_000;

export const usualDraft: Draft = {
  partitions: [],
  start: undefined,
  startAt: "",
  stop: "end",
  stopAt: "",
  limit: "200",
  keySerde: "",
  valueSerde: "",
  mode: "contains",
  text: "",
  script: "",
  anywhere: false,
  word: false,
  conditions: [],
  key: "",
  uncommitted: false,
  noIndex: false,
  latest: false,
};

export function searchesText(mode: Mode): boolean {
  return mode === "contains" || mode === "regex";
}

/** The filter box as a search's `filter`, or nothing when it is empty. */
export function filterOf({ mode, text, script, anywhere, word }: Draft): Search["filter"] {
  const typed = mode === "script" ? script : text;
  if ((searchesText(mode) ? typed : typed.trim()) === "") return undefined;
  return {
    mode,
    text: typed,
    ...(anywhere && searchesText(mode) && { anywhere }),
    ...(word && mode === "contains" && { word }),
  };
}

/** Whether the search tests what records hold. */
export function hasTests(search: Search): boolean {
  return Boolean(search.filter ?? search.conditions?.length) || search.key !== undefined;
}

/** Whether the search leaves out some of the records that it scans. */
export function isFiltered(search: Search): boolean {
  return hasTests(search) || Boolean(search.latest);
}

/** With no Start chosen, a filter searches the whole topic, and no filter shows the newest records. */
export function startIn(draft: Draft): Start {
  const filters = filterOf(draft) !== undefined || draft.conditions.length > 0 || draft.key !== "";
  return draft.start ?? (filters || draft.latest ? "newest" : "recent");
}

/** Whether the search follows the topic from its end. */
export function isFromNow({ follow, from, offset, fromGroup }: Search): boolean {
  return Boolean(follow) && (from ?? offset ?? fromGroup) === undefined;
}

function refuse(member: string, detail: string): never {
  throw new ApiError({ code: "invalid", member, detail });
}

/** A count as typed. Like `searchOf`, it throws an `ApiError` that names `member`. */
export function wholeNumber(
  member: string,
  typed: string,
  least: number,
  most = Number.MAX_SAFE_INTEGER,
): number {
  const digits = typed.trim().replace(/[,_\s](?=\d{3})/g, "");
  const number = /^\d+$/.test(digits) ? Number(digits) : -1;
  if (number >= least && number <= most) return number;
  return refuse(
    member,
    `enter a whole number${least > 0 ? ` from ${least} to ${formatCount(most)}` : ""}`,
  );
}

function rangeOf(draft: Draft, zone: string): Search {
  const { startAt, stop, stopAt } = draft;
  const start = startIn(draft);
  const limit = () => wholeNumber("limit", draft.limit, 1, largestLimit);
  const time = (member: string, typed: string, edge: Edge) =>
    typed.trim() ? parseTime(typed, zone, edge) : refuse(member, "enter a time, such as -15m");
  const follows = stop === "follow" || start === "now";
  const starts: Record<Start, () => Search> = {
    recent: () => ({ recent: limit() }),
    newest: () => ({ newest: true }),
    beginning: () => (follows ? { offset: 0 } : {}),
    time: () => ({ from: time("from", startAt, "start") }),
    offset: () => ({ offset: wholeNumber("offset", startAt, 0) }),
    group: () => ({ fromGroup: startAt || refuse("fromGroup", "name the group") }),
    now: () => ({}),
  };
  const range: Search = {
    ...starts[start](),
    ...(follows ? { follow: true } : start !== "recent" && { limit: limit() }),
    ...(stop === "time" && { to: time("to", stopAt, "end") }),
    ...(stop === "offset" && { toOffset: wholeNumber("toOffset", stopAt, 0) }),
  };
  const fault = rangeFault(range.from, range.to);
  return fault ? refuse("to", fault) : range;
}

/**
 * The search that the toolbar stands for, without the topic. It throws an `ApiError` that names the
 * member at fault, as the server would.
 */
export function searchOf(draft: Draft, zone: string): Search {
  const { partitions, keySerde, valueSerde, key } = draft;
  const range = rangeOf(draft, zone);
  const conditions = draft.conditions.map((condition, index) => {
    const gap = gapIn(condition);
    return gap
      ? refuse(`conditions[${index}]`, `Condition ${index + 1}: ${gap}`)
      : spell(condition);
  });
  const filter = filterOf(draft);
  return {
    ...range,
    ...(partitions.length > 0 && { partitions }),
    ...(filter && { filter }),
    ...(conditions.length > 0 && { conditions }),
    ...(key && { key }),
    ...(draft.latest && !range.follow && { latest: true }),
    ...(keySerde && { keySerde }),
    ...(valueSerde && { valueSerde }),
    ...(draft.uncommitted && { isolation: "uncommitted" }),
    ...(draft.noIndex && { noIndex: true }),
  };
}

/** A search's time as it would be typed. */
export function typedTime(given: Api["Time"], zone: string, edge: Edge): string {
  return typeof given === "number" ? timeText(given, zone, edge) : given;
}

function startOf(search: Search, zone: string): [Draft["start"], string] {
  if (search.recent) return [isFiltered(search) ? "recent" : undefined, ""];
  if (search.from !== undefined) return ["time", typedTime(search.from, zone, "start")];
  if (search.offset) return ["offset", String(search.offset)];
  if (search.fromGroup !== undefined) return ["group", search.fromGroup];
  if (search.newest) return [isFiltered(search) ? undefined : "newest", ""];
  return [isFromNow(search) ? "now" : "beginning", ""];
}

/** The toolbar for a saved search or a link. A condition that does not parse becomes a row that blocks the read. */
export function draftOf(search: Search, zone: string): Draft {
  const [start, startAt] = startOf(search, zone);
  const [stop, stopAt]: [Stop, string] = search.follow
    ? ["follow", ""]
    : search.to !== undefined
      ? ["time", typedTime(search.to, zone, "end")]
      : search.toOffset !== undefined
        ? ["offset", String(search.toOffset)]
        : ["end", ""];
  const { mode = "contains", text = "", anywhere = false, word = false } = search.filter ?? {};
  return {
    partitions: search.partitions ?? [],
    start,
    startAt,
    stop,
    stopAt,
    limit: String(search.recent ?? search.limit ?? usualDraft.limit),
    keySerde: search.keySerde ?? "",
    valueSerde: search.valueSerde ?? "",
    mode,
    text: mode === "script" ? "" : text,
    script: mode === "script" ? text : "",
    anywhere,
    word,
    conditions: (search.conditions ?? []).flatMap(
      (each): Condition[] =>
        unspellAll(each) ?? [{ scope: "value", selector: each, operator: "=", operand: "" }],
    ),
    key: search.key ?? "",
    uncommitted: search.isolation === "uncommitted",
    noIndex: search.noIndex ?? false,
    latest: search.latest ?? false,
  };
}
