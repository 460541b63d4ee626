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

/** Text for a field, which `parseTime` reads back as exactly `time`. */
export function timeText(time: number, zone: string): string {
  const text = formatTime(time, zone).replace(/\.000$/, "");
  if (text === "") return String(time);
  // An hour comes twice when clocks go back.
  return parseTime(text, zone) === time ? text : text + zoneOffset(time, zone);
}

/**
 * What a user typed, for the API. A date with no zone of its own is in `zone`. Anything else, such as
 * "-15m", is left for the server to read or refuse.
 */
export function parseTime(typed: string, zone: string): number | string {
  const text = typed.trim();
  if (/^\d{1,15}$/.test(text)) return Number(text);
  // Every form that the server takes without a zone, which it would read in its own.
  const [, date, hours = "0", minutes = "00", seconds = "0", fraction = ""] =
    /^(\d{4}-\d\d-\d\d)(?:[Tt ]+(\d\d?)(?::(\d\d)(?::([0-5]\d|60))?)?(?:[.,](\d+))?)?$/.exec(
      text,
    ) ?? [];
  if (!date) return text;
  const onTheMinute = Date.parse(`${date}T${hours.padStart(2, "0")}:${minutes}Z`);
  if (Number.isNaN(onTheMinute) || !new Date(onTheMinute).toISOString().startsWith(date))
    return text;
  const wall = onTheMinute + Number(seconds + fraction.padEnd(3, "0").slice(0, 3));
  const before = wall - zoneShift(wall - day, zone);
  const after = wall - zoneShift(wall + day, zone);
  return [before, after].find((time) => time + zoneShift(time, zone) === wall) ?? before;
}
