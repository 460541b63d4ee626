import { adopt, api, link } from "../api/client";
import { ApiError } from "../api/problem";
import { queries, sessionQuery } from "../api/queries";
import type { Api } from "../api/types";

/** Carries on with the screen as it is, unless what it holds was fetched for someone else. */
export function resume(session: Api["Session"]): void {
  const before = queries.getQueryData(sessionQuery.queryKey)?.user;
  if (before && before.name !== session.user?.name) return location.reload();
  queries.setQueryData(sessionQuery.queryKey, adopt(session));
  link.set("up");
  void queries.refetchQueries({
    type: "active",
    predicate: (query) => query.state.status === "error",
  });
}

/** A reload drops all that the page holds, and keeps it out of the browser's back and forward cache. */
function forget(): void {
  history.replaceState(null, "", "/");
  location.reload();
}

/** The browser's tabs share the cookie, so they sign out together. */
const signOuts = new BroadcastChannel("sluice.sign-out");
signOuts.onmessage = forget;

export async function signOut(): Promise<void> {
  try {
    await api.DELETE("/session");
  } catch (error) {
    if (!(error instanceof ApiError && error.code === "unauthenticated")) throw error;
  }
  signOuts.postMessage(null);
  forget();
}
