import { flushSync } from "react-dom";
import { adopt, api, dataOf, link } from "../api/client";
import { ApiError } from "../api/problem";
import { queries, session } from "../api/queries";
import type { Api } from "../api/types";
import { Store } from "../lib/store";
import { setTypedAside } from "../lib/typed";
import { toast } from "../ui/feedback";

// A page belongs to one user for life. What it fetched lasts only while that user is signed in with
// the access that they had then.

const checkInterval = 2000;
const checkPatience = 20_000;

/** Whether the screens may be shown. */
export const admitted = new Store(false);
/** The page is about to be replaced, and shows nothing meanwhile. */
export const leaving = new Store(false);

/** The browser's tabs share the cookie, so they sign in and out together. */
const tabs = new BroadcastChannel("sluice.session");
/** When the sign-in ends, by the browser's clock. */
let deadline = Infinity;
/** Rises with each session check and sign-in, so that the answer to an earlier check can be ignored. */
let turn = 0;
let checksUnderWay = 0;

function dropFetched(): void {
  if (!admitted.get()) return;
  setTypedAside();
  flushSync(() => admitted.set(false));
  queries.clear();
}

/** A reload drops all that the page holds, and keeps it out of the browser's back and forward cache. */
function startAfresh(): void {
  leaving.set(true);
  dropFetched();
  location.reload();
}

function take(next: Api["Session"]): void {
  const before = session.get()?.user;
  if (before && !next.user) return link.set("signed-out");
  if (before && before.name !== next.user?.name) return startAfresh();
  if (admitted.get() && before?.access !== next.user?.access) {
    dropFetched();
    toast("Your access has changed, so this screen was loaded again");
  }
  deadline = Date.now() + (next.expiresIn ?? Infinity);
  adopt(next);
  const gist = (each?: Api["Session"]) => JSON.stringify([each?.user, each?.version]);
  if (gist(next) !== gist(session.get())) session.set(next);
  link.set("up");
  admitted.set(Boolean(next.user));
}

/** Asks the server who is signed in, and acts on the answer. */
export async function checkSession(): Promise<void> {
  const asked = ++turn;
  checksUnderWay++;
  try {
    const signal = AbortSignal.timeout(checkPatience);
    const answer = await dataOf(api.GET("/session", { signal }));
    if (asked === turn) take(answer);
  } catch (error) {
    if (asked !== turn) return;
    if (error instanceof ApiError && error.code === "unauthenticated")
      take({ user: null, version: "" });
    else if (!session.get()) link.set("offline");
  } finally {
    checksUnderWay--;
  }
}

function forget(): void {
  history.replaceState(null, "", "/");
  startAfresh();
}

/** Keeps the page in step with the sign-in, with no action by the user. */
export function watchSession(): void {
  link.subscribe(() => link.get() === "signed-out" && dropFetched());
  tabs.onmessage = ({ data }) => (data === "signed-out" ? forget() : void checkSession());
  const tick = () => {
    // Expiry is noticed without the server, which may be out of reach.
    if (Date.now() >= deadline) link.set("signed-out");
    if (checksUnderWay === 0) void checkSession();
  };
  tick();
  setInterval(tick, checkInterval);
  // A hidden tab's timers may run only once a minute.
  document.addEventListener("visibilitychange", () => !document.hidden && tick());
  window.addEventListener("pageshow", ({ persisted }) => persisted && startAfresh());
}

export async function signIn(name: string, password: string): Promise<void> {
  const answer = await dataOf(api.POST("/session", { body: { name, password } }));
  turn++;
  tabs.postMessage("signed-in");
  take(answer);
}

/** Signs out in every tab. It also serves a sign-in that has ended, whose page still holds what was typed. */
export async function signOut(): Promise<void> {
  try {
    if (session.get()?.user?.via === "session") await api.DELETE("/session");
  } catch (error) {
    const isOver = error instanceof ApiError && error.code === "unauthenticated";
    if (!isOver && link.get() !== "signed-out") throw error;
  }
  tabs.postMessage("signed-out");
  forget();
}
