import { type Difference, sharedEnds } from "./difference";

/** Bounds the time and memory of aligning. Longer texts are compared line against line. */
const mostCells = 4_000_000;

type Match = [first: number, second: number];

/** The places of a longest run of lines that both have in the same order. */
function commonLines(first: string[], second: string[]): Match[] {
  const width = second.length + 1;
  const lengths = new Uint16Array((first.length + 1) * width);
  const from = (one: number, other: number) => lengths[one * width + other]!;
  for (let one = first.length - 1; one >= 0; one--)
    for (let other = second.length - 1; other >= 0; other--)
      lengths[one * width + other] =
        first[one] === second[other]
          ? from(one + 1, other + 1) + 1
          : Math.max(from(one + 1, other), from(one, other + 1));

  const matches: Match[] = [];
  for (let one = 0, other = 0; one < first.length && other < second.length;) {
    if (first[one] === second[other]) matches.push([one++, other++]);
    else if (from(one + 1, other) >= from(one, other + 1)) one++;
    else other++;
  }
  return matches;
}

/** The lines that differ. `aligned` is false if the texts were too long to look for added lines. */
export function compareLines(
  firstText: string,
  secondText: string,
): { differences: Difference[]; aligned: boolean } {
  const texts = [firstText.split("\n"), secondText.split("\n")] as const;
  const [head, tail] = sharedEnds(...texts);
  const middleOf = (lines: string[]) => lines.slice(head, lines.length - tail);
  const [firstLines, secondLines] = [middleOf(texts[0]), middleOf(texts[1])];
  const aligned = firstLines.length * secondLines.length <= mostCells;
  const matches = aligned ? commonLines(firstLines, secondLines) : [];
  matches.push([firstLines.length, secondLines.length]);

  const differences: Difference[] = [];
  let [one, other] = [0, 0];
  for (const [oneEnd, otherEnd] of matches) {
    for (; one < oneEnd || other < otherEnd; one++, other++) {
      const first = one < oneEnd ? firstLines[one] : undefined;
      const second = other < otherEnd ? secondLines[other] : undefined;
      if (first === second) continue;
      const numbers = new Set<number>();
      if (first !== undefined) numbers.add(head + one + 1);
      if (second !== undefined) numbers.add(head + other + 1);
      differences.push({ place: `Line ${[...numbers].join(" / ")}`, first, second });
    }
    [one, other] = [oneEnd + 1, otherEnd + 1];
  }
  return { differences, aligned };
}
