import type { Api } from "../../api/types";

/** Decodes the first `most` bytes. */
export function fromBase64(base64: string, most = Infinity): Uint8Array<ArrayBuffer> {
  const binary = atob(base64.slice(0, Math.ceil(most / 3) * 4));
  const bytes = new Uint8Array(Math.min(binary.length, most));
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

export function bytesOfHeader({ value, valueBase64 }: Api["Header"]): Uint8Array {
  return valueBase64 === undefined
    ? new TextEncoder().encode(value ?? "")
    : fromBase64(valueBase64);
}

/** "CA FE 00 01", as the Hex serde reads and writes it. */
export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0"))
    .join(" ")
    .toUpperCase();
}

/** Lines of `width` bytes: the offset, the bytes, and those of them that are printable ASCII. */
export function hexDump(bytes: Uint8Array, width: number): string {
  const lines: string[] = [];
  for (let at = 0; at < bytes.length; at += width) {
    const line = bytes.subarray(at, at + width);
    const ascii = String.fromCharCode(...line).replace(/[^ -~]/g, ".");
    const offset = at.toString(16).toUpperCase().padStart(6, "0");
    lines.push(`${offset}  ${toHex(line).padEnd(width * 3 - 1)}  ${ascii}`);
  }
  return lines.join("\n");
}

/** The bytes as a big-endian integer, signed and unsigned if those differ. Nothing for a size that no integer has. */
export function toNumber(bytes: Uint8Array): string | undefined {
  if (![1, 2, 4, 8].includes(bytes.length)) return undefined;
  const unsigned = bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  const signed = BigInt.asIntN(bytes.length * 8, unsigned);
  return signed === unsigned ? String(signed) : `${signed} (unsigned: ${unsigned})`;
}
