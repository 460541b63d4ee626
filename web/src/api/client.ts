import createClient from "openapi-fetch";
import { Store } from "../lib/store";
import { ApiError, lostConnection } from "./problem";
import type { paths } from "./schema";
import type { Api } from "./types";

/** How the last call went. `signed-out` lasts until the next sign-in. */
export const link = new Store<"up" | "offline" | "signed-out">("up");

let csrf: string | undefined;
let userName: string | undefined;

/** Keeps the session's CSRF token, which every request but a GET needs, and its user's name. */
export function adopt(session: Api["Session"]): Api["Session"] {
  csrf = session.csrf;
  userName = session.user?.name;
  return session;
}

async function failureOf(response: Response): Promise<ApiError> {
  if (response.headers.get("Content-Type")?.startsWith("application/problem+json")) {
    return new ApiError((await response.json()) as Api["Problem"]);
  }
  // Something between the browser and the server answered, such as a proxy that wants a sign-in.
  if (response.status === 401 || response.type === "opaqueredirect")
    return new ApiError({ code: "unauthenticated", detail: "you are not signed in" });
  return new ApiError({
    code: "offline",
    detail: `the server cannot be reached (status ${response.status})`,
  });
}

async function attempt(request: Request): Promise<Response | ApiError> {
  if (csrf && request.method !== "GET") request.headers.set("X-CSRF-Token", csrf);
  try {
    const response = await fetch(request, { redirect: "manual" });
    return response.ok ? response : await failureOf(response);
  } catch (error) {
    if (request.signal.aborted) throw error;
    return lostConnection();
  }
}

async function send(request: Request): Promise<Response> {
  const isSession = request.url.endsWith("/api/v1/session");
  let answer = await attempt(request.clone());
  if (answer instanceof ApiError && answer.code === "cross-site" && request.method !== "GET") {
    // Another tab has signed in since, or the server has restarted. Nothing was done, so it can go again.
    const session = await attempt(new Request("/api/v1/session"));
    const now = session instanceof Response && ((await session.json()) as Api["Session"]);
    if (now && now.user && userName !== undefined && now.user.name !== userName) {
      // This page holds what was fetched for someone else, and must not act in the new name.
      link.set("signed-out");
    } else {
      if (now) csrf = now.csrf;
      answer = await attempt(request);
    }
  }
  const code = answer instanceof ApiError ? answer.code : undefined;
  if (code === "unauthenticated" && !isSession) {
    link.set("signed-out");
    // This may be shown after the next sign-in, and the server's words are about tokens.
    throw new ApiError({ code, detail: "this was not done, as your sign-in had ended" });
  }
  if (link.get() !== "signed-out") link.set(code === "offline" ? "offline" : "up");
  if (answer instanceof ApiError) throw answer;
  return answer;
}

/** The API, typed by its OpenAPI file. Any failure is thrown as an `ApiError`. */
export const api = createClient<paths>({ baseUrl: `${location.origin}/api/v1`, fetch: send });

/** The body of a successful call, as in `await dataOf(api.GET(...))`. */
export async function dataOf<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}
