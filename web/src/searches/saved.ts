import { queryOptions } from "@tanstack/react-query";
import { api, dataOf } from "../api/client";
import { queries } from "../api/queries";
import type { Api } from "../api/types";
import { linkTo } from "../messages/link";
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
  return linkTo(cluster, topic, { search: { ...search, topics: undefined }, columns });
}

async function change(call: Promise<unknown>): Promise<void> {
  await call;
  await queries.invalidateQueries(searchesQuery);
}

export function saveSearch(body: Api["SearchDraft"]): Promise<void> {
  return change(api.POST("/searches", { body }));
}

export function renameSearch({ id, cluster, search, view }: Saved, name: string): Promise<void> {
  return change(
    api.PUT("/searches/{id}", { params: { path: { id } }, body: { name, cluster, search, view } }),
  );
}

export function deleteSearch({ id }: Saved): Promise<void> {
  return change(api.DELETE("/searches/{id}", { params: { path: { id } } }));
}
