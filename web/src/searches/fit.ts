import { ApiError } from "../api/problem";
import { draftOf, type Search, searchOf } from "../messages/draft";
import { splitSummary } from "../messages/summary/grouping";

/** The values that mean the same as leaving the member out. */
const usual: Search = {
  offset: 0,
  newest: false,
  follow: false,
  keyPartition: false,
  latest: false,
  noIndex: false,
  fields: false,
  by: [],
  stats: [],
  partitions: [],
  isolation: "committed",
  avroNulls: "show",
  avroUnions: "plain",
};

export const isGlob = (topic: string) => /[*?[]/.test(topic);

/** The search without its null members, which count as left out. */
export function givenIn(search: Search): Search {
  return Object.fromEntries(Object.entries(search).filter(([, value]) => value !== null));
}

/** The members of a search that the Messages screen would drop or change. */
export function unheldIn(search: Search, zone: string): string[] {
  // A condition that the toolbar cannot hold blocks the read by itself.
  const { topics = [], filter, ...rest } = { ...splitSummary(search).rest, conditions: undefined };
  const unheld = topics.length === 1 && !topics.some(isGlob) ? [] : ["topics"];
  let held: Search;
  try {
    held = { ...usual, ...searchOf(draftOf({ ...rest, filter }, zone), zone) };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return [
      ...unheld,
      error.member === "limit" && rest.recent ? "recent" : (error.member ?? "search"),
    ];
  }
  if (filter?.text !== held.filter?.text || (filter?.word && !held.filter?.word))
    unheld.push("filter");
  const differs = (name: keyof Search) =>
    rest[name as keyof typeof rest] !== undefined &&
    JSON.stringify(search[name]) !== JSON.stringify(held[name]);
  return [...unheld, ...(Object.keys(rest) as (keyof Search)[]).filter(differs)];
}
