import { QueryClient, queryOptions, useQuery } from "@tanstack/react-query";
import { adopt, api, dataOf } from "./client";
import type { Api } from "./types";

// The queries that several screens share.

export const queries = new QueryClient({
  defaultOptions: {
    // A server on loopback is in reach even when the browser says that it is offline.
    queries: { retry: false, refetchOnWindowFocus: false, staleTime: 5000, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

export const sessionQuery = queryOptions({
  queryKey: ["session"],
  queryFn: async () => adopt(await dataOf(api.GET("/session"))),
  staleTime: Infinity,
});

export type User = NonNullable<Api["Session"]["user"]>;

/** For the screens behind the sign-in. */
export function useUser(): User {
  const user = useQuery(sessionQuery).data?.user;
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

/** The latest version, unless one is given. */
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
