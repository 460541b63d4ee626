import { api, dataOf } from "../api/client";
import { linesOf } from "../api/lines";
import { ApiError, lostConnection } from "../api/problem";
import type { Api } from "../api/types";
import { Store } from "../lib/store";
import { added, type Counts, isThorough, noCounts } from "./counts";
import { isFiltered, largestLimit, type Search } from "./draft";
import type { Position } from "./link";

export type Row = Api["RecordEvent"];

export function idOf({ partition, offset }: Position): string {
  return `${partition}-${offset}`;
}

/** A read as the screen shows it, over all the times that it was continued. */
export interface Read extends Counts {
  /** Differs for each Run. */
  serial: number;
  /** `paused` is a read that follows, and `stopped` one that the user or `full` cut short. */
  phase: "idle" | "running" | "paused" | "stopped" | "ended" | "failed";
  /** As it was sent, but for the topic. */
  search: Search;
  /** In the order that they came. A later value starts with the same rows, less those dropped since. */
  rows: readonly Row[];
  /** The oldest rows, which following has let go. */
  dropped: number;
  /** The browser holds as much as it safely can, so the read was stopped. */
  full: boolean;
  start?: Api["StartEvent"];
  /** The last `end`. Its `complete` covers what came before it too. */
  end?: Api["EndEvent"];
  /** Why it failed, which may be a refusal of `resume`. */
  error?: ApiError;
  canResume: boolean;
  /** It asked for no ceilings, so any that it meets is the server's cap. */
  lifted?: boolean;
}

const followedRows = 10_000;
const mostRows = 2 * largestLimit;
const mostCharacters = 250_000_000;
const publishInterval = 60;

const weightOf = (row: Row) =>
  row.headers.reduce(
    (sum, { value }) => sum + (value?.length ?? 0),
    (row.key?.length ?? 0) + (row.value?.length ?? 0),
  );

/** Runs one topic's reads, one at a time. */
export class Reader {
  readonly store = new Store<Read>({
    ...noCounts,
    serial: 0,
    phase: "idle",
    search: {},
    rows: [],
    dropped: 0,
    full: false,
    canResume: false,
  });
  readonly #cluster: string;
  readonly #topic: string;
  #read = this.store.get();
  #arrived: Row[] = [];
  #characters = 0;
  #abort?: AbortController;
  #timer?: number;
  /** The last point that the read can go on from. Without a cursor, that is its start. */
  #mark: { cursor?: string; counts: Counts } | undefined;
  /** The rows that came after the mark, and so will come again. */
  #sinceMark = new Set<string>();
  #ceilings: Search = {};
  /** Runs that the server has yet to answer. The read that they replace must not go on meanwhile. */
  #replacements = 0;

  constructor(cluster: string, topic: string) {
    this.#cluster = cluster;
    this.#topic = topic;
  }

  /**
   * Starts afresh, and says whether the server took the read before it was halted. It rejects when the
   * read is refused. Until the server takes it, the earlier read's rows stay.
   */
  async run(search: Search): Promise<boolean> {
    this.halt();
    this.#replacements++;
    this.#publish();
    const taken = this.#stream(search, () => {
      this.#ceilings = {};
      this.#mark = { counts: noCounts };
      this.#sinceMark = new Set();
      this.#characters = 0;
      this.#read = {
        ...noCounts,
        serial: this.#read.serial + 1,
        phase: "running",
        search,
        rows: [],
        dropped: 0,
        full: false,
        canResume: false,
      };
    });
    return taken.finally(() => {
      this.#replacements--;
      this.#publish();
    });
  }

  /** Goes on from where it paused, stopped or failed. `wholeTopic` lifts the ceilings from now on. */
  resume({ wholeTopic = false } = {}): void {
    if (!this.#read.canResume) return;
    if (wholeTopic) this.#ceilings = { maxScan: "none", maxTime: "none" };
    this.#publish({ phase: "running", error: undefined });
    this.#stream(
      { ...this.#read.search, ...this.#ceilings, cursor: this.#mark?.cursor },
      () => {},
    ).catch((error: ApiError) => this.#publish({ phase: "failed", error }));
  }

  /** Pauses a read that follows, and stops any other. */
  halt(): void {
    this.#abort?.abort();
    if (this.#read.phase === "running")
      this.#publish({ phase: this.#read.search.follow ? "paused" : "stopped" });
  }

  /** True once the server has taken the read, or false if it was halted first. */
  async #stream(search: Search, onTaken: () => void): Promise<boolean> {
    const { signal } = (this.#abort = new AbortController());
    const params = { path: { cluster: this.#cluster } };
    const body = { ...search, topics: [this.#topic] };
    try {
      const stream = await dataOf(
        api.POST("/clusters/{cluster}/reads", { params, body, signal, parseAs: "stream" }),
      );
      if (signal.aborted || !stream) return false;
      onTaken();
      this.#publish();
      void this.#drain(stream, signal);
      return true;
    } catch (error) {
      if (!signal.aborted) throw error;
      return false;
    }
  }

  async #drain(stream: ReadableStream<BufferSource>, signal: AbortSignal): Promise<void> {
    const base = this.#mark?.counts ?? noCounts;
    const repeats = new Set(this.#sinceMark);
    try {
      for await (const lines of linesOf(stream)) {
        if (signal.aborted) return;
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

  /** A cursor keeps the times that the read began with. */
  #start(event: Api["StartEvent"]): void {
    const { from, to } = this.#read.start ?? event;
    this.#read = { ...this.#read, start: { ...event, from, to } };
  }

  #take(row: Row): void {
    this.#arrived.push(row);
    this.#sinceMark.add(idOf(row));
    this.#characters += weightOf(row);
  }

  #progress(event: Api["ProgressEvent"], base: Counts, repeats: Set<string>): void {
    const counts = added(base, event, event.share);
    this.#read = { ...this.#read, ...counts };
    if (event.cursor === undefined) return;
    this.#mark = { cursor: event.cursor, counts };
    this.#sinceMark = new Set(repeats);
  }

  #end(event: Api["EndEvent"], base: Counts): void {
    const counts = {
      ...added(base, event, null),
      share: event.stop === "end" ? 1 : this.#read.share,
    };
    // A failure with no cursor leaves the last mark good.
    if (event.cursor !== null) this.#mark = { cursor: event.cursor, counts };
    else if (!event.error) this.#mark = undefined;
    const error = event.error && new ApiError(event.error);
    this.#publish({
      ...counts,
      phase: error ? "failed" : "ended",
      end: {
        ...event,
        complete: event.complete && isThorough(base, isFiltered(this.#read.search)),
      },
      error,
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
      while (read.rows.length - old > followedRows || this.#characters > mostCharacters)
        this.#characters -= weightOf(read.rows[old++]!);
      if (old > 0) read.rows = read.rows.slice(old);
      read.dropped += old;
    } else if (read.rows.length >= mostRows || this.#characters > mostCharacters) {
      read.full = true;
      this.#abort?.abort();
      if (read.phase === "running") read.phase = "stopped";
    }
    read.matched = Math.max(read.matched, read.rows.length + read.dropped);
    read.scanned = Math.max(read.scanned, read.matched);
    // Following again from its start would pass over what was written meanwhile.
    const hasPlace =
      this.#mark !== undefined && (this.#mark.cursor !== undefined || !read.search.follow);
    read.lifted = this.#ceilings.maxScan === "none";
    read.canResume = read.phase !== "running" && hasPlace && !read.full && this.#replacements === 0;
    this.store.set((this.#read = read));
  }
}
