// Reads {bodies, records} and prints each body's result for each record. Every run has a context
// of its own, and is handed the whole record as JSON.parse builds it.
const fs = require("node:fs");
const vm = require("node:vm");

function call(body, line) {
  const record = JSON.parse(line);
  const parsed = (text) => {
    try {
      // Every filter reads JSON past a byte order mark.
      const result = JSON.parse(text.replace(/^\ufeff/, ""));
      return typeof result === "object" && result !== null ? result : text;
    } catch {
      return text;
    }
  };
  const names = {
    key: parsed(record.key),
    value: parsed(record.value),
    headers: Object.fromEntries(record.headers.map(({ name, value }) => [name, value])),
    offset: record.offset,
    partition: record.partition,
    timestamp: record.timestamp,
    keySize: record.keySize,
    valueSize: record.valueSize,
    keyText: record.key,
    valueText: record.value,
  };
  return new Function(...Object.keys(names), body)(...Object.values(names));
}

const { bodies, records } = JSON.parse(fs.readFileSync(0, "utf8"));
const size = (text) => (text === null ? -1 : Buffer.byteLength(text));
const lines = records.map((record) =>
  JSON.stringify({ ...record, keySize: size(record.key), valueSize: size(record.value) }),
);
const script = new vm.Script(`(${call})`);
const results = bodies.map((body) => lines.map((line) => script.runInNewContext()(body, line)));
process.stdout.write(JSON.stringify(results));
