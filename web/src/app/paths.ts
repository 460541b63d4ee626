import { useParams } from "react-router";

const part = encodeURIComponent;
const named = (name?: string) => (name === undefined ? "" : `?${new URLSearchParams({ name })}`);

/** Where each screen is. People keep these links. A group's or subject's name can be any text, so it goes in the query. */
export const paths = {
  topics: (cluster: string) => `/c/${part(cluster)}/topics`,
  messages: (cluster: string, topic: string) => `${paths.topics(cluster)}/${part(topic)}`,
  groups: (cluster: string, name?: string) => `/c/${part(cluster)}/groups${named(name)}`,
  schemas: (cluster: string, name?: string) => `/c/${part(cluster)}/schemas${named(name)}`,
  searches: "/searches",
  audit: "/audit",
  users: "/users",
  preferences: "/preferences",
};

/** The cluster in the address, for the screens under /c/. */
export function useCluster(): string {
  return useParams().cluster ?? "";
}
