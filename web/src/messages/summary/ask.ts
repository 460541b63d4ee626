import { api, dataOf } from "../../api/client";
import { linesOf } from "../../api/lines";
import { ApiError, lostConnection } from "../../api/problem";
import type { Api } from "../../api/types";
import type { Search } from "../draft";

/** What a read that summarises gave, and how it ended. */
export interface Answer<Content> {
  content: Content;
  search: Search;
  start?: Api["StartEvent"];
  end: Api["EndEvent"];
}

/**
 * Reads every match with these members added. The content is the group or field events as text, as
 * `JSON.parse` would round their numbers.
 */
export type Ask = (members: Search) => Promise<Answer<string[]>>;

interface Request {
  cluster: string;
  search: Search;
  signal: AbortSignal;
  onProgress: (event: Api["ProgressEvent"]) => void;
}

async function send({ cluster, search, signal, onProgress }: Request): Promise<Answer<string[]>> {
  signal.throwIfAborted();
  const params = { path: { cluster } };
  const stream = await dataOf(
    api.POST("/clusters/{cluster}/reads", { params, body: search, signal, parseAs: "stream" }),
  );
  const content: string[] = [];
  let start: Api["StartEvent"] | undefined;
  for await (const lines of linesOf(stream!)) {
    for (const line of lines) {
      const event = JSON.parse(line) as Api["ReadEvent"];
      if (event.type === "start") start = event;
      else if (event.type === "progress") onProgress(event);
      else if (event.type !== "end") content.push(line);
      else if (event.error) throw new ApiError(event.error);
      else return { content, search, start, end: event };
    }
  }
  throw lostConnection();
}

let lastInLine: Promise<unknown> = Promise.resolve();

/** Sends a read once those before it are over, so that all of a page's summaries hold one slot. */
export function sendInTurn(request: Request): Promise<Answer<string[]>> {
  const answer = lastInLine.then(() => send(request));
  lastInLine = answer.then(
    () => {},
    () => {},
  );
  return answer;
}
