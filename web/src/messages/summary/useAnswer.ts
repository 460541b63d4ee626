import { useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import type { Api } from "../../api/types";
import { useMessages } from "../context";
import { noCeilings, type Read } from "../read";
import { type Answer, type Ask, sendInTurn } from "./ask";
import { everyMatch } from "./scope";

/** A question about all the matches of the search that ran. */
export interface Asked<Content> {
  /**
   * `waiting` is for the first rows. `unmatched` needs no read, as the search has found that
   * nothing matches.
   */
  phase: "idle" | "waiting" | "counting" | "unmatched" | "answered" | "stopped" | "failed";
  answer?: Answer<Content>;
  error?: Error;
  progress?: Api["ProgressEvent"];
  /** From 0 to 1. */
  share: number;
  stop: () => void;
  again: () => void;
  /** Asks again with no ceilings. It is absent when they are lifted already. */
  lift?: () => void;
}

export const isUnderWay = ({ phase }: Asked<unknown>) =>
  phase === "waiting" || phase === "counting";

/** What the read of the rows means for a question: its phase, unless it can be asked. */
function stageOf({ phase, rows, end }: Read): Asked<unknown>["phase"] | "ready" {
  if (rows.length > 0) return "ready";
  if (phase === "ended") return end?.complete ? "unmatched" : "ready";
  return phase === "running" ? "waiting" : phase === "paused" ? "stopped" : phase;
}

type Outcome<Content> = Pick<Asked<Content>, "phase" | "answer" | "error">;

/**
 * Asks the server about every match, once for each Run and `question`, and not while `question` is
 * undefined. It starts after the first rows, and is cancelled by the next Run.
 */
export function useAnswer<Content>(
  question: string | undefined,
  work: (ask: Ask, read: Read) => Promise<Answer<Content>>,
): Asked<Content> {
  const { cluster, topic, reader, starting } = useMessages();
  const { subscribe, get } = reader.store;
  // Not `useRead`, which changes with every batch of rows.
  const serial = useSyncExternalStore(subscribe, () => get().serial);
  const ofRows = useSyncExternalStore(subscribe, () => stageOf(get()));
  const [retry, setRetry] = useState({ serial: -1, count: 0, lifted: false });
  const isRetried = retry.serial === serial;
  const stage = starting ? "waiting" : isRetried && ofRows !== "idle" ? "ready" : ofRows;
  const lifted = (isRetried && retry.lifted) || Boolean(get().lifted);

  const key = JSON.stringify([serial, retry.count, question]);
  const [settled, settle] = useState<Outcome<Content> & { key: string }>();
  const [heard, hear] = useState<{ key: string; progress: Api["ProgressEvent"] }>();
  const outcome = settled?.key === key ? settled : undefined;
  const isDue = question !== undefined && stage === "ready" && !outcome;

  const begin = useEffectEvent((signal: AbortSignal) => {
    const read = get();
    const matches = { ...everyMatch(read), ...(lifted && noCeilings), topics: [topic.name] };
    const onProgress = (progress: Api["ProgressEvent"]) => hear({ key, progress });
    const ask: Ask = (members) =>
      sendInTurn({ cluster, search: { ...matches, ...members }, signal, onProgress });
    const end = (how: Outcome<Content>) => !signal.aborted && settle({ key, ...how });
    work(ask, read).then(
      (answer) => end({ phase: "answered", answer }),
      (error: Error) => end({ phase: "failed", error }),
    );
  });
  useEffect(() => {
    if (!isDue) return;
    const abort = new AbortController();
    begin(abort.signal);
    return () => abort.abort();
  }, [isDue, key]);

  const progress = isDue && heard?.key === key ? heard.progress : undefined;
  const askAgain = (lifts: boolean) => setRetry({ serial, count: retry.count + 1, lifted: lifts });
  const state = (): Outcome<Content> => {
    if (question === undefined) return { phase: "idle" };
    if (outcome && !starting) return outcome;
    if (stage === "ready") return { phase: "counting" };
    return { phase: stage, error: stage === "failed" ? get().error : undefined };
  };
  return {
    ...state(),
    progress,
    share: progress?.share ?? 0,
    stop: () => settle({ key, phase: "stopped" }),
    again: () => askAgain(lifted),
    lift: lifted ? undefined : () => askAgain(true),
  };
}
