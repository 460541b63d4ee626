import type { Search } from "../draft";

/** One word of a POSIX shell. A terminal would act on a pasted control character, so `printf` makes those. */
export function quoted(text: string): string {
  if (/^[\w%+,./:@-][\w%+,./:@=-]*$/.test(text)) return text;
  const octal = (character: string) =>
    [...new TextEncoder().encode(character)]
      .map((byte) => `\\${byte.toString(8).padStart(3, "0")}`)
      .join("");
  const inner = text
    .replaceAll("'", "'\\''")
    .replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, (control) => `'"$(printf '${octal(control)}')"'`);
  return `'${inner}'`;
}

function flag(name: string, value?: string | number | boolean): string[] {
  if (value === undefined || typeof value === "boolean") return value ? [`--${name}`] : [];
  // --script and --cursor would take a leading @ for a file name. Both ignore a space before it.
  const text = /^(script|cursor)$/.test(name) ? String(value).replace(/^@/, " @") : String(value);
  return text.startsWith("-") ? [`--${name}=${quoted(text)}`] : [`--${name}`, quoted(text)];
}

/** The `sluice read` or `sluice fields` that does `search`. Nothing when it has a NUL, which no argument can hold. */
export function commandOf(server: string, cluster: string, search: Search): string | undefined {
  const { topics = [], partitions = [], conditions = [], pass = [], filter, ...rest } = search;
  const { by = [], stats = [], fields, ...plain } = rest;
  const flags = [
    ...flag("server", server),
    ...flag("cluster", cluster),
    ...(filter ? flag(filter.word ? "word" : filter.mode, filter.text) : []),
    ...flag("anywhere", filter?.anywhere),
    ...conditions.flatMap((condition) => flag("where", condition)),
    ...by.flatMap((target) => flag("by", target)),
    ...stats.flatMap((stat) => flag("stat", stat)),
    ...pass.flatMap(({ topic, partition, offset }) =>
      flag("pass", `${topic}:${partition}:${offset}`),
    ),
    ...(partitions.length > 0 ? flag("partition", partitions.join(",")) : []),
    ...Object.entries(plain).flatMap(([name, value]) =>
      flag(name.replace(/[A-Z]/g, "-$&").toLowerCase(), value),
    ),
  ];
  const names = topics.map(quoted);
  const words = topics.some((topic) => topic.startsWith("-"))
    ? [...flags, "--", ...names]
    : [...names, ...flags];
  const command = ["sluice", fields ? "fields" : "read", ...words].join(" ");
  return command.includes("$(printf '\\000')") ? undefined : command;
}
