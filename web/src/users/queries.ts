import { queryOptions } from "@tanstack/react-query";
import { api, dataOf } from "../api/client";
import { queries } from "../api/queries";

export const usersQuery = queryOptions({
  queryKey: ["accounts", "users"],
  queryFn: () => dataOf(api.GET("/users")),
});

export const tokensQuery = queryOptions({
  queryKey: ["accounts", "tokens"],
  queryFn: async () => (await dataOf(api.GET("/tokens"))).tokens,
});

/** After a change to a user or a token. */
export function reloadAccounts(): void {
  void queries.invalidateQueries({ queryKey: ["accounts"] });
}
