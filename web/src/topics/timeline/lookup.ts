import type { Api } from "../../api/types";

/** A search for some text in every topic. */
export interface Lookup {
  text: string;
  /** Only as a whole word. */
  word: boolean;
  /** Where it starts, as the API's `from`. Empty for the beginning. */
  from: string;
}

export const mostMatches = 1000;

/** It goes after the address's `#`, so that no server's or proxy's log gets the text. */
export function lookupFragment({ text, word, from }: Lookup): string {
  return `#${new URLSearchParams({ find: text, ...(word && { word: "true" }), ...(from && { from }) })}`;
}

export function parseLookup(fragment: string): Lookup | undefined {
  const members = new URLSearchParams(fragment.slice(1));
  const text = members.get("find");
  return text
    ? { text, word: members.get("word") === "true", from: members.get("from") ?? "" }
    : undefined;
}

/** `lifted` asks for no ceilings. */
export function lookupSearch({ text, word, from }: Lookup, lifted: boolean): Api["Search"] {
  return {
    topics: ["*"],
    sort: "time",
    filter: { mode: "contains", text, anywhere: true, ...(word && { word }) },
    limit: mostMatches,
    ...(from && { from }),
    ...(lifted && { maxScan: "none", maxTime: "none" }),
  };
}
