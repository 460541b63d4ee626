import type { Api } from "../../api/types";
import { counted } from "../../lib/format";
import { parseJson } from "../../lib/json";
import { bytesOfHeader, toHex } from "../detail/bytes";
import { type Side, withholds } from "../detail/record";
import { type Difference, pairedByName } from "./difference";
import { compareFields } from "./fields";
import { compareLines } from "./lines";

type Whole = Api["WholeRecord"];

/** How one part of two records compares. */
export interface Comparison {
  verdict: string;
  differences: Difference[];
}

const only = (verdict: string): Comparison => ({ verdict, differences: [] });
const listing = (differences: Difference[], noun: string, remark = ""): Comparison => ({
  verdict: counted(differences.length, `${noun} differs`, `${noun}s differ`) + remark,
  differences,
});

function compareTexts(first: string, second: string): Comparison {
  const [one, other] = [parseJson(first), parseJson(second)];
  if (one && other && !("text" in one && "text" in other)) {
    const fields = compareFields({ root: one, text: first }, { root: other, text: second });
    return fields.length > 0 ? listing(fields, "field") : only("Same fields, written differently");
  }
  const { differences, aligned } = compareLines(first, second);
  return listing(differences, "line", aligned ? "" : ", by position: too many to align");
}

export function comparePart(one: Whole, other: Whole, side: Side): Comparison {
  const [first, second] = [one[side], other[side]];
  if (withholds(one, side) || withholds(other, side))
    return only("Not compared, as a mask withholds it");
  if (first === second)
    return only(
      one[`${side}Base64`] === other[`${side}Base64`] ? "Same" : "Same text, from different bytes",
    );
  if (first !== null && second !== null) return compareTexts(first, second);
  return { verdict: "Only one is null", differences: [{ place: `Whole ${side}`, first, second }] };
}

const nameOf = ({ name, nameBase64 = "" }: Api["Header"]) => `${nameBase64} ${name}`;

export function compareHeaders(one: Api["Header"][], other: Api["Header"][]): Comparison {
  const differences = pairedByName(one, other, nameOf).flatMap(([first, second]) => {
    if (first?.value === second?.value && first?.valueBase64 === second?.valueBase64) return [];
    const isBinary = (first?.valueBase64 ?? second?.valueBase64) !== undefined;
    const shown = (header?: Api["Header"]) =>
      isBinary && header?.value ? toHex(bytesOfHeader(header)) : header?.value;
    return { place: (first ?? second)!.name, first: shown(first), second: shown(second) };
  });
  if (differences.length > 0) return listing(differences, "header");
  if (one.length === 0) return only("Neither has any");
  const inOrder = one.every((header, at) => nameOf(header) === nameOf(other[at]!));
  return only(inOrder ? "Same" : "Same, in another order");
}
