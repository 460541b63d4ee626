import { ApiError } from "../api/problem";
import type { Api } from "../api/types";
import { formatCount } from "../lib/format";
import type { Overrides } from "./overrides";

export type Side = "key" | "value";

/** A key or a value, as typed. */
export interface PartForm {
  /** Kept while `isNull` is set. */
  text: string;
  isNull: boolean;
  /** Empty until the user chooses one. */
  serde: string;
  subject: string;
}

export interface HeaderForm {
  id: number;
  name: string;
  value: string;
  isNull: boolean;
}

export interface Form extends Record<Side, PartForm> {
  headers: HeaderForm[];
  /** Empty to leave it to the key. */
  partition: string;
  repeat: string;
  /** The overrides apply only to this key and value, so editing either clears them. */
  overrides: Overrides;
}

export const blankForm: Form = {
  key: { text: "", isNull: true, serde: "", subject: "" },
  value: { text: "", isNull: false, serde: "", subject: "" },
  headers: [],
  partition: "",
  repeat: "1",
  overrides: {},
};

/** What there is to write a part with, and what is chosen. An empty serde or subject is left to the server. */
export interface Writing {
  serdes: string[];
  serde: string;
  subject: string;
  /** The server would choose this serde too, with whatever schema file its rules give it. */
  isUsual: boolean;
}

/**
 * How a key or a value will be written. Unless `isSure` that the first listed serde is the topic's
 * own, the choice is left to the server.
 */
export function writingOf(
  part: PartForm,
  listed: Api["Serde"][] | undefined,
  isSure: boolean,
  ownSubject: string | undefined,
): Writing {
  const writable = (listed ?? []).filter((serde) => serde.writable).map((serde) => serde.name);
  const serdes = isSure ? writable : ["", ...writable];
  const serde = part.serde || (serdes[0] ?? "");
  return {
    serdes: serdes.includes(serde) ? serdes : [serde, ...serdes],
    serde,
    subject: serde === "registry" ? part.subject || (ownSubject ?? "") : "",
    isUsual: isSure && serde === listed?.[0]?.name,
  };
}

const mostRepeats = 100_000;

function membersOf(side: Side, { text, isNull }: PartForm, { serde, subject, isUsual }: Writing) {
  if (isNull) return { [side]: null };
  // The usual serde is not sent, as the server checks the topic's format only when no serde is
  // named.
  const isImplied = serde === "" || (isUsual && !subject);
  return {
    [side]: text,
    ...(!isImplied && { [`${side}Serde`]: serde }),
    ...(subject && { [`${side}Subject`]: subject }),
  };
}

/** The request that the form stands for. It throws an `ApiError` that names the member at fault, as the server would. */
export function requestOf(form: Form, writings: Record<Side, Writing>): Api["ProduceRequest"] {
  const digits = form.repeat.trim().replace(/,(?=\d{3})/g, "");
  const repeat = /^\d+$/.test(digits) ? Number(digits) : 0;
  if (repeat < 1 || repeat > mostRepeats) {
    throw new ApiError({
      code: "invalid",
      member: "repeat",
      detail: `enter a whole number from 1 to ${formatCount(mostRepeats)}`,
    });
  }
  const unnamed = form.headers.findIndex(({ name }) => name === "");
  if (unnamed >= 0)
    throw new ApiError({
      code: "invalid",
      member: `headers[${unnamed}].name`,
      detail: "name this header, or remove it",
    });
  return {
    value: null,
    ...membersOf("key", form.key, writings.key),
    ...membersOf("value", form.value, writings.value),
    headers: form.headers.map(({ name, value, isNull }) => ({
      name,
      value: isNull ? null : value,
    })),
    ...(form.partition && { partition: Number(form.partition) }),
    repeat,
    ...form.overrides,
  };
}
