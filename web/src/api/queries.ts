import { QueryClient, queryOptions } from "@tanstack/react-query";
import { Store, useStore } from "../lib/store";
import { api, dataOf } from "./client";
import { ApiError } from "./problem";
import type { Api } from "./types";

// The queries that several screens share.

const passingFaults: ApiError["code"][] = ["unavailable", "busy", "too-many", "stopping"];

/** Repeats a query whose failure is temporary. `OfflineNotice` handles a server that is out of reach. */
function retryInterval({ state: { error } }: { state: { error: unknown } }): number | false {
  return error instanceof ApiError && passingFaults.includes(error.code) && 5000;
}

export const queries = new QueryClient({
  defaultOptions: {
    // A server on loopback is in reach even when the browser says that it is offline.
    queries: {
      retry: false,
      refetchInterval: retryInterval,
      staleTime: 5000,
      networkMode: "always",
    },
    mutations: { networkMode: "always" },
  },
});

const changeable: unknown[] = ["topics", "topic", "groups", "group", "accounts", "searches"];

/** Call it after any change, even a failed one: that may be half done, or show that a list was out of date. */
export function reloadLists(): void {
  void queries.invalidateQueries({ predicate: ({ queryKey }) => changeable.includes(queryKey[0]) });
}

/** Who the page belongs to, from the server's first answer on. Only `session/session.ts` sets it. */
export const session = new Store<Api["Session"] | undefined>(undefined);

export type User = NonNullable<Api["Session"]["user"]>;

/** The signed-in user. It throws outside the screens behind the sign-in. */
export function useUser(): User {
  const user = useStore(session)?.user;
  if (!user) throw new Error("Nobody is signed in.");
  return user;
}

export const clustersQuery = queryOptions({
  queryKey: ["clusters"],
  queryFn: async () => (await dataOf(api.GET("/clusters"))).clusters,
});

export const topicsQuery = (cluster: string) =>
  queryOptions({
    queryKey: ["topics", cluster],
    queryFn: async () =>
      (await dataOf(api.GET("/clusters/{cluster}/topics", { params: { path: { cluster } } })))
        .topics,
  });

export const topicQuery = (cluster: string, topic: string) =>
  queryOptions({
    queryKey: ["topic", cluster, topic],
    queryFn: () =>
      dataOf(
        api.GET("/clusters/{cluster}/topics/{topic}", { params: { path: { cluster, topic } } }),
      ),
  });

export const serdesQuery = (cluster: string, topic: string) =>
  queryOptions({
    queryKey: ["serdes", cluster, topic],
    queryFn: () =>
      dataOf(
        api.GET("/clusters/{cluster}/topics/{topic}/serdes", {
          params: { path: { cluster, topic } },
        }),
      ),
  });

export const subjectsQuery = (cluster: string) =>
  queryOptions({
    queryKey: ["subjects", cluster],
    queryFn: async () =>
      (await dataOf(api.GET("/clusters/{cluster}/subjects", { params: { path: { cluster } } })))
        .subjects,
  });

/** A subject's schema: the latest version, unless one is given. */
export const schemaQuery = (cluster: string, subject: string, version?: number) =>
  queryOptions({
    queryKey: ["schema", cluster, subject, version],
    queryFn: () =>
      dataOf(
        api.GET("/clusters/{cluster}/subjects/{subject}", {
          params: { path: { cluster, subject }, query: { version } },
        }),
      ),
  });
