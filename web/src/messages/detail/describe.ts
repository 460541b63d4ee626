import { formatTime, zoneOffset } from "../../lib/time";
import type { Position } from "../link";

export function describePosition({ partition, offset }: Position): string {
  return `Partition ${partition} · Offset ${offset}`;
}

export function describeTime(time: number, zone: string): string {
  const text = formatTime(time, zone);
  if (!text.includes(":")) return text ? `Timestamp ${text}` : "No timestamp";
  return zone === "UTC" ? `${text} UTC` : `${text} ${zoneOffset(time, zone)} (${zone})`;
}
