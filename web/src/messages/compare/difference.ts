/** One place where two records differ. A side is undefined if that record has nothing there. */
export interface Difference {
  place: string;
  first?: string | null;
  second?: string | null;
}

/** Pairs the items of two lists by name, and those of a repeated name by their order. */
export function pairedByName<T>(
  first: readonly T[],
  second: readonly T[],
  nameOf: (item: T) => string,
): [T | undefined, T | undefined][] {
  const pairs = new Map<string, [T | undefined, T | undefined]>();
  for (const [side, items] of [first, second].entries()) {
    const seen = new Map<string, number>();
    for (const item of items) {
      const name = nameOf(item);
      const turn = seen.get(name) ?? 0;
      seen.set(name, turn + 1);
      const pair = pairs.get(`${turn} ${name}`) ?? [undefined, undefined];
      pair[side] = item;
      pairs.set(`${turn} ${name}`, pair);
    }
  }
  return [...pairs.values()];
}

/** How many items two sequences share at their start, and how many more at their end. */
export function sharedEnds<T>(first: ArrayLike<T>, second: ArrayLike<T>): [number, number] {
  const most = Math.min(first.length, second.length);
  let [head, tail] = [0, 0];
  while (head < most && first[head] === second[head]) head++;
  while (head + tail < most && first[first.length - 1 - tail] === second[second.length - 1 - tail])
    tail++;
  return [head, tail];
}
