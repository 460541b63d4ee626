import { Store } from "../../lib/store";
import type { Read, Row } from "../read";
import type { Part, Span } from "./match";
import { holdsAll, partsOf } from "./parts";
import { compile, type Query } from "./pattern";
import { Runner } from "./runner";
import { patternTrouble } from "./trouble";
import type { Outcome } from "./worker";

/** The rows of one read that pass the text in the filter box, before it is sent to the server. */
export interface Narrowed {
  serial: number;
  rows: readonly Row[];
  /** How many of them are there only because the browser cannot rule them out. */
  unsure: number;
  /** How many rows were tested. */
  total: number;
}

export interface Narrowing {
  /** Unchanged until a new query has been through every row, so that typing does not flicker. */
  narrowed?: Narrowed;
  /** The query that `narrowed` is up to date for. */
  settled?: Query;
  /** The matches in each key or value that is on screen, by its text. */
  spans: ReadonlyMap<string, Span[]>;
}

const consequence = "so the table will not narrow as you type. Run still sends it to the server.";
const troubles = {
  unreadable: `The browser cannot read this pattern, ${consequence}`,
  slow: `This pattern ran out of time in the browser, ${consequence}`,
  broken: `The browser could not try this filter, ${consequence}`,
};

const rowsPerTask = 5000;
const charactersPerTask = 1_000_000;

/** Whether the query differs from the read's own filter, which all of its rows pass already. */
export function narrows(query: Query, { search: { filter } }: Read): boolean {
  return (
    filter?.mode !== query.mode ||
    filter.text !== query.text ||
    Boolean(filter.anywhere) !== query.anywhere ||
    Boolean(filter.word) !== query.word
  );
}

function sizeOf(parts: Part[]): number {
  return parts.reduce(
    (sum, part) => sum + (typeof part === "string" ? part : part.quoted).length,
    0,
  );
}

/** Passes a read's rows through a worker as they arrive, a slice at a time. */
export class Narrower {
  readonly store = new Store<Narrowing>({ spans: new Map() });
  readonly #runner = new Runner();
  #query?: Query;
  #read?: Read;
  #onScreen: string[] = [];
  #spans = new Map<string, Span[]>();
  /** The next row to test. Places count from the read's first row, dropped or not. */
  #next = 0;
  #kept: { place: number; row: Row; unsure: boolean }[] = [];

  /** Starts afresh, for a new query or a new read. */
  reset(query: Query | undefined): void {
    if (this.#runner.busy || !query) this.#runner.stop();
    this.#query = query;
    this.#read = undefined;
    this.#next = 0;
    this.#kept = [];
    this.#spans = new Map();
    patternTrouble.set(undefined);
    if (!query) this.store.set({ spans: new Map() });
    else if (!compile(query)) this.#giveUp("unreadable");
  }

  follow(read: Read): void {
    this.#read = read;
    this.#work();
  }

  highlight(texts: string[]): void {
    this.#onScreen = texts;
    this.#work();
  }

  #giveUp(why: keyof typeof troubles): void {
    this.store.set({ settled: this.#query, spans: new Map() });
    this.#query = undefined;
    patternTrouble.set(troubles[why]);
  }

  #work(): void {
    const [query, read] = [this.#query, this.#read];
    if (!query || !read || this.#runner.busy) return;
    const first = Math.max(this.#next, read.dropped);
    const waiting = narrows(query, read)
      ? read.rows.slice(first - read.dropped, first - read.dropped + rowsPerTask)
      : [];
    const rows: Part[][] = [];
    let characters = 0;
    for (const row of waiting) {
      const parts = partsOf(row, query.anywhere);
      rows.push(parts);
      if ((characters += sizeOf(parts)) > charactersPerTask) break;
    }
    const texts = this.#onScreen.filter((text) => !this.#spans.has(text));
    if (rows.length + texts.length === 0) return;

    this.#runner.run({ query, rows, texts }, (outcome) => {
      if (typeof outcome === "string") return this.#giveUp(outcome);
      if (texts.length > 0) this.#takeSpans(texts, outcome);
      outcome.verdicts.forEach((verdict, index) => {
        const row = waiting[index]!;
        const unsure =
          verdict === "unsure" ||
          (verdict === "miss" && !holdsAll(row, query.anywhere, read.search));
        if (verdict === "match" || unsure) this.#kept.push({ place: first + index, row, unsure });
      });
      this.#next = first + rows.length;
      if (rows.length > 0 && this.#next === read.dropped + read.rows.length)
        this.#publish(query, read);
      this.#work();
    });
  }

  #takeSpans(texts: string[], { spans }: Outcome): void {
    const onScreen = new Set(this.#onScreen);
    this.#spans = new Map([...this.#spans].filter(([text]) => onScreen.has(text)));
    texts.forEach((text, index) => this.#spans.set(text, spans[index]!));
    this.store.set({ ...this.store.get(), spans: this.#spans });
  }

  #publish(query: Query, { serial, dropped, rows }: Read): void {
    this.#kept = this.#kept.filter(({ place }) => place >= dropped);
    const narrowed = {
      serial,
      rows: this.#kept.map(({ row }) => row),
      unsure: this.#kept.filter(({ unsure }) => unsure).length,
      total: rows.length,
    };
    this.store.set({ ...this.store.get(), narrowed, settled: query });
  }
}
