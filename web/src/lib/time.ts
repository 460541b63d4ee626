// `zone` is always an IANA name, such as "UTC" or "Europe/Oslo".

const minute = 60_000;
const day = 24 * 60 * minute;
/** The start of the year 10000. Kafka takes any number for a time. */
const endOfDates = 253_402_300_800_000 - day;

const offsetFormats = new Map<string, Intl.DateTimeFormat>();

/** "+01:00", as it is at `time`. */
export function zoneOffset(time: number, zone: string): string {
  let format = offsetFormats.get(zone);
  if (!format) {
    format = new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" });
    offsetFormats.set(zone, format);
  }
  return /GMT([+-]\d\d:\d\d)/.exec(format.format(time))?.[1] ?? "+00:00";
}

/** How far the zone's clocks are ahead of UTC at `time`, in milliseconds. */
export function zoneShift(time: number, zone: string): number {
  return -Date.parse(`1970-01-01T00:00${zoneOffset(time, zone)}`) || 0;
}

/** "2026-12-25 18:36:03.119". Empty for Kafka's -1, and the bare number for a time with no date. */
export function formatTime(time: number, zone: string): string {
  if (time === -1) return "";
  if (time < 0 || time >= endOfDates) return String(time);
  return new Date(time + zoneShift(time, zone)).toISOString().slice(0, -1).replace("T", " ");
}

/** Which end of a range a time is. Both are included. */
export type Edge = "start" | "end";

/** Text for a field, which `parseTime` reads back as exactly `time`. */
export function timeText(time: number, zone: string, edge: Edge = "start"): string {
  const exact = formatTime(time, zone);
  if (exact === "") return String(time);
  const text = exact.replace(edge === "start" ? /\.000$/ : /\.999$/, "");
  if (parseTime(text, zone, edge) === time) return text;
  // An hour comes twice when clocks go back.
  return (edge === "start" ? text : exact) + zoneOffset(time, zone);
}

/**
 * What a user typed, for the API. A date with no zone of its own is in `zone`, and as an end it covers
 * the whole day, hour, minute or second that it names. Anything else, such as "-15m", is left for the
 * server to read or refuse.
 */
export function parseTime(typed: string, zone: string, edge: Edge = "start"): number | string {
  const text = typed.trim();
  if (/^\d{1,15}$/.test(text)) return Number(text);
  // Every form that the server takes without a zone, which it would read in its own.
  const [, date, hours, minutes, seconds, fraction] =
    /^(\d{4}-\d\d-\d\d)(?:[Tt ]+(\d\d?)(?::(\d\d)(?::([0-5]\d|60))?)?(?:[.,](\d+))?)?$/.exec(
      text,
    ) ?? [];
  if (!date) return text;
  const onTheMinute = Date.parse(`${date}T${(hours ?? "0").padStart(2, "0")}:${minutes ?? "00"}Z`);
  if (Number.isNaN(onTheMinute) || !new Date(onTheMinute).toISOString().startsWith(date))
    return text;
  const first =
    onTheMinute + Number((seconds ?? "0") + (fraction ?? "").padEnd(3, "0").slice(0, 3));
  const span = fraction ? 1 : seconds ? 1000 : minutes ? minute : hours ? 60 * minute : day;
  const wall = edge === "start" ? first : first + span - 1;
  const before = wall - zoneShift(wall - day, zone);
  const after = wall - zoneShift(wall + day, zone);
  // Of a time that comes twice, the one that makes the range wider.
  const candidates = edge === "start" ? [before, after] : [after, before];
  return candidates.find((time) => time + zoneShift(time, zone) === wall) ?? before;
}

/** Why two results of `parseTime` are no range, if they are not. The server checks those that are left as text. */
export function rangeFault(from?: number | string, to?: number | string): string | undefined {
  const isBackwards = typeof from === "number" && typeof to === "number" && from > to;
  return isBackwards ? "the start is after the end" : undefined;
}
