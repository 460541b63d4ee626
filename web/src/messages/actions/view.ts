import type { Search } from "../draft";

function escaped(character: string): string {
  if (/["\\\n\t]/.test(character)) return JSON.stringify(character).slice(1, -1);
  const hex = character.codePointAt(0)!.toString(16).toUpperCase();
  return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
}

/** A YAML value on one line, which the configuration reads as `text`. What cannot be seen is escaped, as an editor might change it. */
export function scalar(text: string): string {
  const literal = text.replaceAll("${env:", (opener) => `$${opener}`);
  return /(?! )[\p{C}\p{Z}']/u.test(literal)
    ? `"${literal.replace(/(?! )[\p{C}\p{Z}"\\]/gu, escaped)}"`
    : `'${literal}'`;
}

/** The entry of a listener's `filters` that passes what `search` matches. Nothing when it would pass every record. */
export function viewOf(topic: string, { filter, conditions = [] }: Search): string | undefined {
  if (!filter && conditions.length === 0) return undefined;
  const lines = [
    "- type: view",
    `  topics: [${scalar(topic)}]`,
    ...(filter ? [`  ${filter.mode}: ${scalar(filter.text)}`] : []),
    ...(filter?.word ? ["  word: true"] : []),
    ...(filter?.anywhere ? ["  anywhere: true"] : []),
    ...(conditions.length > 0 ? ["  where:"] : []),
    ...conditions.map((condition) => `    - ${scalar(condition)}`),
  ];
  return `${lines.join("\n")}\n`;
}

/** The parts of `search` that a view lacks, and without which it may pass other records. */
export function omissionsOf(search: Search): string[] {
  const { key, keySerde, valueSerde, partitions = [], latest } = search;
  const serdes = [keySerde && `${keySerde} for keys`, valueSerde && `${valueSerde} for values`];
  const chosen = serdes.filter(Boolean).join(" and ");
  return [
    key !== undefined &&
      "The key search is left out. To pass only that key, add a condition on the key instead.",
    latest && "Latest per key is left out. A view passes every record that matches.",
    partitions.length > 0 && "The choice of partitions is left out. A view covers them all.",
    chosen &&
      `The choice of ${chosen} is left out. Set it under the cluster's serdes in the proxy's file.`,
  ].filter((note): note is string => Boolean(note));
}
