import { queryOptions } from "@tanstack/react-query";
import { api, dataOf } from "../api/client";

/** A polling interval that stops at a failure, as each refusal is an entry in the audit trail. */
const every = (seconds: number) => (query: { state: { error: Error | null } }) =>
  !query.state.error && seconds * 1000;

export const groupsQuery = (cluster: string) =>
  queryOptions({
    queryKey: ["groups", cluster],
    queryFn: async () =>
      (await dataOf(api.GET("/clusters/{cluster}/groups", { params: { path: { cluster } } })))
        .groups,
    refetchInterval: every(30),
  });

export const groupQuery = (cluster: string, group: string) =>
  queryOptions({
    queryKey: ["group", cluster, group],
    queryFn: () =>
      dataOf(
        api.GET("/clusters/{cluster}/groups/{group}", { params: { path: { cluster, group } } }),
      ),
    refetchInterval: every(5),
  });
