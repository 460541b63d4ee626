import type { Entry } from "./summary";

/** The audit trail's filters, as typed. An empty one lets everything through. */
export type Filter = Record<"user" | "action" | "cluster" | "topic" | "from" | "to", string> & {
  outcome: Entry["outcome"] | "";
};

export const noFilter: Filter = {
  user: "",
  action: "",
  outcome: "",
  cluster: "",
  topic: "",
  from: "",
  to: "",
};

/** The filter in an address's query. The server checks the values. */
export function filterIn(query: URLSearchParams): Filter {
  const members = Object.keys(noFilter).map((name) => [name, query.get(name) ?? ""]);
  return Object.fromEntries(members) as Filter;
}

export function queryOf(filter: Filter): string {
  return String(new URLSearchParams(Object.entries(filter).filter(([, value]) => value !== "")));
}
