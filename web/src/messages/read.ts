import { api, dataOf } from "../api/client";
import { linesOf } from "../api/lines";
import { ApiError, lostConnection } from "../api/problem";
import type { Api } from "../api/types";
import { Store } from "../lib/store";
import { added, type Counts, isThorough, noCounts } from "./counts";
import { hasTests, isFromNow, largestLimit, type Search } from "./draft";
import { noTally, type Tally, tallied } from "./histogram/tally";
import type { Position } from "./link";

export type Row = Api["RecordEvent"];

export function idOf({ partition, offset }: Position): string {
  return `${partition}-${offset}`;
}

/** The members of a search that belong to one read, and so are not in the toolbar. */
export type Pins = Pick<Search, "cursor" | "pass">;

export interface RunOptions {
  /** The pins of the link that is being opened. */
  pins?: Pins;
  /** The user is going back to an earlier search. If that is a follow, it goes on. */
  returning?: boolean;
}

/** A read as the screen shows it, over all the times that it was continued. */
export interface Read extends Counts {
  /** Differs for each Run. */
  serial: number;
  /** `paused` is a read that follows, and `stopped` one that the user or `full` cut short. */
  phase: "idle" | "running" | "paused" | "stopped" | "ended" | "failed";
  /** As it was sent, but for the topic and the pins. */
  search: Search;
  /** The cursor that it was started at, if any, and the records that it may pass. */
  pins: Pins;
  /** A cursor for its whole range, as the server fixed that at the start. */
  origin?: string;
  /** It is running, but the server has sent nothing for some seconds. */
  silent?: boolean;
  /** In the order that they came. A later value starts with the same rows, less those dropped since. */
  rows: readonly Row[];
  /** The oldest rows, which following has let go. */
  dropped: number;
  /** When those were stamped, for the histogram. */
  droppedTimes: Tally;
  /** The browser holds as much as it safely can, so the read was stopped. */
  full: boolean;
  start?: Api["StartEvent"];
  /** The last `end`. Its `complete` covers what came before it too. */
  end?: Api["EndEvent"];
  /** Why it failed, which may be a refusal of `resume`. */
  error?: ApiError;
  /** The record that it failed at, if one is to blame. */
  failedAt?: Api["RecordPlace"];
  canResume: boolean;
  /** The read asked for no ceilings, so any that it meets is the server's cap. */
  lifted?: boolean;
}

const followedRows = 10_000;
const mostRows = 2 * largestLimit;
const mostCharacters = 250_000_000;
const publishInterval = 60;
/** The server reports at least once a second. */
const longestSilence = 4000;

const weightOf = (row: Row) =>
  row.headers.reduce(
    (sum, { value }) => sum + (value?.length ?? 0),
    (row.key?.length ?? 0) + (row.value?.length ?? 0),
  );

/** The state that resuming a read needs, beyond what the screen shows. */
interface Ledger {
  /** The last point that the read can go on from. Without a cursor, that is its start. */
  mark?: { cursor?: string; counts: Counts };
  /** The rows that came after the mark, and so will come again. */
  sinceMark: Set<string>;
  characters: number;
  ceilings: Search;
  /** The number of matches that it stops at. */
  goal?: number;
}

interface Held {
  read: Read;
  ledger: Ledger;
}

function fresh(search: Search, pins: Pins): Held {
  return {
    read: {
      ...noCounts,
      serial: 0,
      phase: "idle",
      search,
      pins,
      origin: pins.cursor,
      rows: [],
      dropped: 0,
      droppedTimes: noTally,
      full: false,
      canResume: false,
    },
    ledger: {
      mark: { cursor: pins.cursor, counts: noCounts },
      sinceMark: new Set(),
      characters: 0,
      ceilings: {},
      goal: search.limit,
    },
  };
}

export const isSame = (one: unknown, other: unknown) =>
  JSON.stringify(one) === JSON.stringify(other);

export const isCeiling = (stop?: Api["EndEvent"]["stop"]) =>
  stop === "scan-ceiling" || stop === "time-ceiling";

/** Asks for no ceilings, which leaves only the server's caps. */
export const noCeilings = { maxScan: "none", maxTime: "none" } satisfies Search;

/** Whether both follow the same partitions from now, so that one's origin can serve the other. */
const followsAlike = (one: Search, other: Search) =>
  isFromNow(one) &&
  isFromNow(other) &&
  isSame([one.partitions, one.isolation], [other.partitions, other.isolation]);

/** Runs one topic's reads, one at a time. */
export class Reader {
  readonly store = new Store<Read>(fresh({}, {}).read);
  readonly #cluster: string;
  readonly #topic: string;
  #read = this.store.get();
  #ledger = fresh({}, {}).ledger;
  /** The last follow that another read replaced. */
  #parked?: Held;
  #arrived: Row[] = [];
  #abort?: AbortController;
  #timer?: number;
  #watchdog?: number;
  /** Runs that the server has yet to answer. The read that they replace must not go on meanwhile. */
  #replacements = 0;

  constructor(cluster: string, topic: string) {
    this.#cluster = cluster;
    this.#topic = topic;
  }

  /**
   * Starts a read, and says whether the server took it before it was halted. It rejects when the read is
   * refused. Until the server takes it, the earlier read's rows stay.
   */
  async run(search: Search, { pins = {}, returning = false }: RunOptions = {}): Promise<boolean> {
    this.halt();
    this.#replacements++;
    this.#publish();
    const next = this.#beginning(search, pins, returning);
    const taken = this.#stream(next, () => {
      if (this.#read.search.follow) this.#parked = this.#held();
      else if (search.follow) this.#parked = undefined;
      this.#ledger = next.ledger;
      const serial = this.#read.serial + 1;
      this.#read = {
        ...next.read,
        serial,
        phase: "running",
        error: undefined,
        failedAt: undefined,
      };
    });
    return taken.finally(() => {
      this.#replacements--;
      this.#publish();
    });
  }

  /**
   * Goes on from where it paused, stopped or failed. `wholeTopic` lifts the ceilings from now on, and
   * `pass` goes past the record that it failed at.
   */
  resume({ wholeTopic = false, pass = false } = {}): void {
    const { canResume, search, pins, failedAt } = this.#read;
    if (!canResume) return;
    const ledger = this.#ledger;
    if (wholeTopic) ledger.ceilings = noCeilings;
    if (search.limit && ledger.mark?.counts.matched === ledger.goal)
      ledger.goal = (ledger.goal ?? 0) + search.limit;
    this.#publish({
      phase: "running",
      error: undefined,
      failedAt: undefined,
      pins: pass && failedAt ? { ...pins, pass: [...(pins.pass ?? []), failedAt] } : pins,
    });
    this.#hear();
    this.#stream(this.#held(), () => {}).catch((error: ApiError) =>
      this.#publish({ phase: "failed", error }),
    );
  }

  /** Pauses a read that follows, and stops any other. */
  halt(): void {
    this.#abort?.abort();
    if (this.#read.phase === "running")
      this.#publish({ phase: this.#read.search.follow ? "paused" : "stopped" });
  }

  #held(): Held {
    return { read: this.#read, ledger: this.#ledger };
  }

  /**
   * Where a Run starts. A follow that the user returns to goes on, and one with a new filter starts
   * where the old one did.
   */
  #beginning(search: Search, pins: Pins, returning: boolean): Held {
    const follows = [this.#held(), ...(returning && this.#parked ? [this.#parked] : [])].filter(
      ({ read, ledger }) => read.search.follow && ledger.mark?.cursor !== undefined,
    );
    const same = follows.find(({ read }) => isSame(read.search, search));
    if (same && returning && pins.cursor === same.read.pins.cursor) return same;
    const alike = same ? undefined : follows.find(({ read }) => followsAlike(read.search, search));
    const next = fresh(search, pins);
    const cursor = pins.cursor ?? alike?.read.origin;
    next.read.origin = cursor;
    next.ledger.mark = { cursor, counts: noCounts };
    return next;
  }

  /** True once the server has taken the read, or false if it was halted first. */
  async #stream({ read, ledger }: Held, onTaken: () => void): Promise<boolean> {
    const { signal } = (this.#abort = new AbortController());
    const params = { path: { cluster: this.#cluster } };
    const body = {
      ...read.search,
      ...ledger.ceilings,
      topics: [this.#topic],
      pass: read.pins.pass,
      cursor: ledger.mark?.cursor,
      limit: ledger.goal && ledger.goal - (ledger.mark?.counts.matched ?? 0),
    };
    try {
      const stream = await dataOf(
        api.POST("/clusters/{cluster}/reads", { params, body, signal, parseAs: "stream" }),
      );
      if (signal.aborted || !stream) return false;
      onTaken();
      this.#hear();
      this.#publish();
      void this.#drain(stream, signal);
      return true;
    } catch (error) {
      if (!signal.aborted) throw error;
      return false;
    }
  }

  async #drain(stream: ReadableStream<BufferSource>, signal: AbortSignal): Promise<void> {
    const base = this.#ledger.mark?.counts ?? noCounts;
    const repeats = new Set(this.#ledger.sinceMark);
    try {
      for await (const lines of linesOf(stream)) {
        if (signal.aborted) return;
        this.#hear();
        for (const line of lines) {
          const event = JSON.parse(line) as Api["ReadEvent"];
          if (event.type === "end") return this.#end(event, base);
          if (event.type === "start") this.#start(event);
          if (event.type === "progress") this.#progress(event, base, repeats);
          if (event.type === "record" && !repeats.delete(idOf(event))) this.#take(event);
        }
        this.#publishSoon();
      }
    } catch {
      // However the stream broke, it has no `end`.
    }
    if (!signal.aborted) this.#publish({ phase: "failed", error: lostConnection() });
  }

  /** Restarts the timer that marks the read as silent. */
  #hear(): void {
    this.#read = { ...this.#read, silent: false };
    window.clearTimeout(this.#watchdog);
    this.#watchdog = window.setTimeout(() => this.#publish({ silent: true }), longestSilence);
  }

  /** Takes a `start` event. A resumed read keeps the times that it began with, as its cursor does. */
  #start(event: Api["StartEvent"]): void {
    const { from, to } = this.#read.start ?? event;
    this.#read = { ...this.#read, start: { ...event, from, to } };
  }

  #take(row: Row): void {
    this.#arrived.push(row);
    this.#ledger.sinceMark.add(idOf(row));
    this.#ledger.characters += weightOf(row);
  }

  #progress(event: Api["ProgressEvent"], base: Counts, repeats: Set<string>): void {
    const counts = added(base, event, event.share);
    this.#read = { ...this.#read, ...counts };
    if (event.cursor === undefined) return;
    if (counts.scanned + counts.skipped === 0) this.#read.origin ??= event.cursor;
    this.#ledger.mark = { cursor: event.cursor, counts };
    this.#ledger.sinceMark = new Set(repeats);
  }

  #end(event: Api["EndEvent"], base: Counts): void {
    const counts = {
      ...added(base, event, null),
      share: event.stop === "end" ? 1 : this.#read.share,
    };
    // A failure with no cursor leaves the last mark good. So does a ceiling in the first pass of
    // `latest`.
    if (event.cursor !== null) this.#ledger.mark = { cursor: event.cursor, counts };
    else if (!event.error && !isCeiling(event.stop)) this.#ledger.mark = undefined;
    const error = event.error && new ApiError(event.error);
    this.#publish({
      ...counts,
      phase: error ? "failed" : "ended",
      end: {
        ...event,
        complete: event.complete && isThorough(base, hasTests(this.#read.search)),
      },
      error,
      failedAt: event.failedAt,
    });
  }

  #publishSoon(): void {
    if (this.#read.rows.length === 0 && this.#arrived.length > 0) this.#publish();
    else this.#timer ??= window.setTimeout(() => this.#publish(), publishInterval);
  }

  #publish(change: Partial<Read> = {}): void {
    window.clearTimeout(this.#timer);
    this.#timer = undefined;
    const read = { ...this.#read, ...change };
    if (this.#arrived.length > 0) read.rows = read.rows.concat(this.#arrived.splice(0));
    if (read.search.follow) {
      let old = 0;
      while (read.rows.length - old > followedRows || this.#ledger.characters > mostCharacters)
        this.#ledger.characters -= weightOf(read.rows[old++]!);
      if (old > 0) {
        read.droppedTimes = tallied(read.droppedTimes, read.rows.slice(0, old));
        read.rows = read.rows.slice(old);
      }
      read.dropped += old;
    } else if (read.rows.length >= mostRows || this.#ledger.characters > mostCharacters) {
      read.full = true;
      this.#abort?.abort();
      if (read.phase === "running") read.phase = "stopped";
    }
    read.matched = Math.max(read.matched, read.rows.length + read.dropped);
    read.scanned = Math.max(read.scanned, read.matched);
    // Following again from its start would pass over what was written meanwhile.
    const hasPlace =
      this.#ledger.mark !== undefined &&
      (this.#ledger.mark.cursor !== undefined || !read.search.follow);
    if (read.phase !== "running") {
      window.clearTimeout(this.#watchdog);
      read.silent = false;
    }
    read.lifted = this.#ledger.ceilings.maxScan === "none";
    read.canResume = read.phase !== "running" && hasPlace && !read.full && this.#replacements === 0;
    this.store.set((this.#read = read));
  }
}
