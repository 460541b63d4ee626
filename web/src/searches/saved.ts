import { queryOptions } from "@tanstack/react-query";
import { api, dataOf } from "../api/client";
import { useUser } from "../api/queries";
import type { Api } from "../api/types";
import { linkTo } from "../messages/link";
import { groupingIn } from "../messages/summary/grouping";
import { givenIn } from "./fit";

export type Saved = Api["SavedSearch"];

export const searchesQuery = queryOptions({
  queryKey: ["searches"],
  queryFn: async () =>
    (await dataOf(api.GET("/searches"))).searches.map((saved) => ({
      ...saved,
      search: givenIn(saved.search),
    })),
});

/** Opens the search on one topic. Any client may have written its `view`. */
export function linkOf({ cluster, search, view }: Saved, topic: string): string {
  const columns = Array.isArray(view?.columns)
    ? view.columns.filter((column) => typeof column === "string")
    : [];
  const summary = groupingIn(view?.summary);
  return linkTo(cluster, topic, { search: { ...search, topics: undefined }, columns, summary });
}

export async function saveSearch(body: Api["SearchDraft"]): Promise<void> {
  await api.POST("/searches", { body });
}

export async function renameSearch(
  { id, cluster, search, view, updated }: Saved,
  name: string,
): Promise<void> {
  const body = { name, cluster, search, view, ifUpdated: updated };
  await api.PUT("/searches/{id}", { params: { path: { id } }, body });
}

export async function deleteSearch({ id }: Saved): Promise<void> {
  await api.DELETE("/searches/{id}", { params: { path: { id } } });
}

/** Who will see a search that is saved. */
export function useAudience(): string {
  return useUser().via === "anonymous"
    ? "This server has no users, so everyone who opens it will see this under Saved searches. Its first user will take it over."
    : "Only you will see it, under Saved searches.";
}
