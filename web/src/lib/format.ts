const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** "1,234,567". */
export function formatCount(count: number): string {
  return whole.format(count);
}

/** "1 match", "2,000 matches". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** "812 B", "4.2 MB". */
export function formatSize(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let unit = 0;
  for (; bytes >= 999.95 && unit < units.length - 1; unit++) bytes /= 1000;
  return `${bytes.toFixed(unit === 0 ? 0 : 1)} ${units[unit]}`;
}

const serdeLabels = new Map([
  ["registry", "Schema Registry"],
  ["string", "String"],
  ["int16", "Int (16)"],
  ["int32", "Int (32)"],
  ["int64", "Int (64)"],
  ["uint32", "Unsigned Int (32)"],
  ["uint64", "Unsigned Int (64)"],
  ["float", "Float (32)"],
  ["double", "Float (64)"],
  ["uuid", "UUID"],
  ["hex", "Hex"],
  ["base64", "Base64"],
  ["msgpack", "MessagePack"],
  ["protobuf-raw", "Protobuf (raw)"],
  ["avro", "Avro"],
  ["protobuf", "Protobuf"],
  ["consumer-offsets", "Consumer offsets"],
]);

export function serdeLabel(name: string): string {
  return serdeLabels.get(name) ?? name;
}
