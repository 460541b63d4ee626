import { expect, test } from "vitest";
import { fromBase64, hexDump, toHex, toNumber } from "./bytes";

test("a dump lines up offsets, bytes and printable characters", () => {
  const bytes = Uint8Array.of(0xca, 0xfe, 0, 0x0a, 0x6f, 0x6b, 0x20, 0x7f, 0x7e, 0x3c);
  expect(hexDump(bytes, 8).split("\n")).toEqual([
    "000000  CA FE 00 0A 6F 6B 20 7F  ....ok .",
    "000008  7E 3C                    ~<",
  ]);
  expect(hexDump(new Uint8Array(), 8)).toBe("");
});

test("Base64 is decoded only as far as asked", () => {
  expect([undefined, 0, 2, 4, 9].map((most) => toHex(fromBase64("/wDDKA==", most)))).toEqual([
    "FF 00 C3 28",
    "",
    "FF 00",
    "FF 00 C3 28",
    "FF 00 C3 28",
  ]);
});

test("numbers are big-endian and exact", () => {
  expect(toNumber(Uint8Array.of(0, 0x20, 0, 0, 0, 0, 0, 1))).toBe("9007199254740993");
  expect(toNumber(Uint8Array.of(0xff, 0xff, 0xff, 0xf9))).toBe("-7 (unsigned: 4294967289)");
  expect(toNumber(Uint8Array.of(0, 0x6f, 0x6b))).toBeUndefined();
});
