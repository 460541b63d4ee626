import type { Search } from "../draft";
import type { Row } from "../read";
import type { Part } from "./match";

type Side = "key" | "value";

const sidesOf = (anywhere: boolean): Side[] => (anywhere ? ["value", "key"] : ["value"]);

/** The texts of a row that the filter box searches. A tombstone has no value to search. */
export function partsOf(row: Row, anywhere: boolean): Part[] {
  const parts: Part[] = [];
  for (const side of sidesOf(anywhere)) {
    const text = row[side];
    if (text === null) continue;
    parts.push(text.startsWith('"') && row[`${side}Serde`] !== "string" ? { quoted: text } : text);
  }
  for (const { name, value } of anywhere ? row.headers : []) {
    parts.push(name);
    if (value !== null) parts.push(value);
  }
  return parts;
}

/** Whether the browser holds all that the server would search. If not, a miss here proves nothing. */
export function holdsAll(row: Row, anywhere: boolean, { avroNulls, avroUnions }: Search): boolean {
  const restyled = avroNulls === "hide" || (avroUnions ?? "plain") !== "plain";
  const differs = (side: Side) => {
    const [text, serde] = [row[side], row[`${side}Serde`]];
    if (text === null) return false;
    // The server searches the bytes behind these escapes too.
    if (serde === "protobuf-raw") return text.includes("\\");
    // Filters see Avro without the display options.
    return restyled && (serde === "registry" || serde === "avro");
  };
  return !row.cut?.length && !sidesOf(anywhere).some(differs);
}
