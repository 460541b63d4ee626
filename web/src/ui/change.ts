import { useEffect, useState } from "react";
import { explain } from "../api/problem";
import { reloadLists } from "../api/queries";
import { Store, useStore } from "../lib/store";
import { takeGesture } from "./gesture";

export interface Job<T> {
  work: () => Promise<T>;
  /** The job's name in a notice, once its own screen has gone. A job with none, such as a dry run, changes no list. */
  title?: string;
  /** Why it did not go as asked, if it did not. By default that is the error. */
  faultOf?: (outcome: Progress<T>) => string | undefined;
  /** The screen that the notice links to, for the details. */
  place?: { label: string; to: string };
  /** Called when it has succeeded. `isShown` says whether its screen is still there. */
  onDone?: (data: T, isShown: boolean) => void;
}

export interface Progress<T> {
  isPending: boolean;
  data?: T;
  error?: Error;
}

/** A change that is under way, or that failed, with nothing of its own on the screen. */
export interface Unseen extends Pick<Job<unknown>, "place"> {
  id: number;
  title: string;
  fault?: string;
  dismiss: () => void;
}

export const unseenChanges = new Store<Unseen[]>([]);
export const changesUnderWay = new Store(0);

let lastId = 0;

/**
 * The guard of every action that changes something. It runs one job at a time and one for each gesture,
 * reloads the lists afterwards, and keeps a job in sight until the user has seen how it ended.
 */
export class Change<T> {
  readonly progress = new Store<Progress<T>>({ isPending: false });
  readonly #id = ++lastId;
  #isShown = false;
  #news: Pick<Unseen, "title" | "place" | "fault"> | undefined;

  readonly start = (job: Job<T>): void => {
    if (takeGesture() && !this.progress.get().isPending) void this.#run(job);
  };

  /** Forgets how the last job ended. */
  readonly reset = (): void => {
    const { isPending, data, error } = this.progress.get();
    if (!isPending && (data !== undefined || error)) this.progress.set({ isPending: false });
  };

  /** Says that a screen shows `progress`, until the result is called. */
  show(): () => void {
    this.#isShown = true;
    this.#tell(this.progress.get().isPending ? this.#news : undefined);
    return () => {
      this.#isShown = false;
      this.#tell(this.#news);
    };
  }

  async #run({ work, title, place, onDone, faultOf }: Job<T>): Promise<void> {
    this.progress.set({ isPending: true });
    this.#tell(title ? { title, place } : undefined);
    if (title) changesUnderWay.set(changesUnderWay.get() + 1);
    const outcome: Progress<T> = { isPending: false };
    try {
      outcome.data = await work();
    } catch (error) {
      outcome.error = error instanceof Error ? error : new Error(explain(error));
    }
    const fault = faultOf ? faultOf(outcome) : outcome.error?.message;
    this.progress.set(outcome);
    this.#tell(title && fault && !this.#isShown ? { title, place, fault } : undefined);
    if (!outcome.error && !fault) onDone?.(outcome.data as T, this.#isShown);
    if (!title) return;
    changesUnderWay.set(changesUnderWay.get() - 1);
    reloadLists();
  }

  #tell(news: Pick<Unseen, "title" | "place" | "fault"> | undefined): void {
    this.#news = news;
    const others = unseenChanges.get().filter(({ id }) => id !== this.#id);
    const own = news && { ...news, id: this.#id, dismiss: () => this.#tell(undefined) };
    unseenChanges.set(own && !this.#isShown ? [...others, own] : others);
  }
}

/** A component's own change, or else one that outlasts the component. */
export function useChange<T = unknown>(lasting?: Change<T>) {
  const [own] = useState(() => new Change<T>());
  const change = lasting ?? own;
  useEffect(() => change.show(), [change]);
  return { ...useStore(change.progress), start: change.start, reset: change.reset };
}
