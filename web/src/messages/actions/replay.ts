import { api, dataOf } from "../../api/client";
import { linesOf } from "../../api/lines";
import { ApiError, lostConnection } from "../../api/problem";
import type { Api } from "../../api/types";

export type ReplayProgress = Extract<Api["ReplayEvent"], { type: "progress" }>;

/** Runs a replay, and reports how far it is. It throws if the replay was refused with nothing sent. */
export async function runReplay(
  cluster: string,
  request: Api["ReplayRequest"],
  onProgress: (progress: ReplayProgress) => void,
): Promise<Api["Written"]> {
  const stream = await dataOf(
    api.POST("/clusters/{cluster}/replays", {
      params: { path: { cluster } },
      body: { ...request, events: true },
      parseAs: "stream",
    }),
  );
  for await (const lines of linesOf(stream!)) {
    for (const line of lines) {
      const event = JSON.parse(line) as Api["ReplayEvent"];
      if (event.type === "progress") onProgress(event);
      else if (event.error && (event.taken === 0 || request.dryRun))
        throw new ApiError(event.error);
      else return event;
    }
  }
  throw lostConnection();
}
