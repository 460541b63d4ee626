import { type Draft, type Search, searchesText } from "../draft";

/** A likely reason why a search found nothing, and the search without it. */
export interface Oversight {
  text: string;
  offer: string;
  change: Partial<Draft>;
}

/** The text without the spaces and invisible characters that come along with a paste. */
const bare = (text: string) => text.replace(/^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu, "");
const isPadded = (text: string) => bare(text) !== text && bare(text) !== "";

export function oversightsOf({ filter, key = "" }: Search): Oversight[] {
  const text = filter && searchesText(filter.mode) ? filter.text : "";
  return [
    (isPadded(text) || isPadded(key)) && {
      text: "What you typed starts or ends with a space or an invisible character, which had to match too.",
      offer: "Search without the space",
      change: {
        ...(isPadded(text) && { text: bare(text) }),
        ...(isPadded(key) && { key: bare(key) }),
      },
    },
    text !== "" &&
      !filter?.anywhere && {
        text: "The text was looked for in values, and not in keys or headers.",
        offer: "Search keys and headers too",
        change: { anywhere: true },
      },
    filter?.word === true && {
      text: "It had to be a whole word, and not a part of a longer one.",
      offer: "Search inside words too",
      change: { word: false },
    },
  ].filter((oversight) => oversight !== false);
}
