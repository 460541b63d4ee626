import { counted } from "../../lib/format";
import type { Search } from "../draft";
import { boundsOf } from "../status/range";

const modes = { contains: "contains", regex: "regex", jsonpath: "JSONPath", script: "script" };

export function filterSummary({ filter, conditions = [], key, latest }: Search): string {
  const tests = [
    filter && `${filter.word ? "whole word" : modes[filter.mode]} ${filter.text}`,
    ...conditions,
    key !== undefined && `key ${key}`,
  ];
  const text = tests.filter(Boolean).join(" and ");
  return latest ? `Latest per key${text && `, with ${text}`}` : text || "No filter";
}

export function rangeSummary(search: Search, zone: string): string {
  const { recent, newest, follow, offset } = search;
  const parts = [
    recent && `the newest ${counted(recent, "record")}`,
    newest && "newest first",
    follow && offset === 0 && "from the beginning",
    ...boundsOf(search, zone),
    follow && "following",
  ];
  const text = parts.filter(Boolean).join(", ") || "from the beginning";
  return text.charAt(0).toUpperCase() + text.slice(1);
}
