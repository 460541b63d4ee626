/** Partitions as a list such as "0, 2, 4-7". */
export function spellPartitions(ids: readonly number[]): string {
  const runs: [number, number][] = [];
  for (const id of [...new Set(ids)].sort((a, b) => a - b)) {
    const run = runs.at(-1);
    if (run?.[1] === id - 1) run[1] = id;
    else runs.push([id, id]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(", ");
}

/** The sorted ids in a list such as "0, 2, 4-7", for a topic of `count` partitions. Nothing when `text` is no such list. */
export function parsePartitions(text: string, count: number): number[] | undefined {
  const ids = new Set<number>();
  for (const part of text
    .replace(/\s*-\s*/g, "-")
    .split(/[\s,]+/)
    .filter(Boolean)) {
    const [, first = NaN, last = first] = /^(\d+)(?:-(\d+))?$/.exec(part) ?? [];
    if (!(Number(first) <= Number(last) && Number(last) < count)) return undefined;
    for (let id = Number(first); id <= Number(last); id++) ids.add(id);
  }
  return [...ids].sort((a, b) => a - b);
}
