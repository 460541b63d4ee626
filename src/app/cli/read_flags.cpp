#include "app/cli/read_flags.h"

namespace sluice::cli {

void ReadFlags::declare(Command& command) {
  command.argument("TOPIC", topics, "Topic names or globs");

  command.section("Filter");
  command.option("--contains", contains, "TEXT", "The value contains this text, in any case");
  command.option("--regex", regex, "PATTERN", "The value matches this pattern, in any case");
  command.option("--jsonpath", jsonpath, "PATH", "This path selects something in the value");
  command.option("--script", script, "BODY|@FILE",
                 "This JavaScript function body returns something truthy");
  command.option(
      "--where", conditions, "CONDITION",
      "TARGET OP [VALUE], such as '$.retries > 3 and header:trace-id missing'; may be repeated");
  command.flag("--anywhere", anywhere, "Make --contains and --regex search keys and headers too");
  command.option("--key", key, "KEY", "Only records with exactly this key");
  command.flag("--key-partition", key_partition,
               "Read only the partition that Java's partitioner gives --key");

  serdes.declare(command);
  serdes.declare_subjects(command);
  command.option("--avro-nulls", avro_nulls, "CHOICE", "show (default) or hide null fields");
  command.option("--avro-unions", avro_unions, "CHOICE",
                 "plain (default), or wrapped in the branch's short or full name");

  command.section("Range");
  command.option("--file", file, "FILE", "Read an export, with no broker; - is standard input");
  command.option("-p,--partition", partitions, "N[,N...]", "Only these partitions");
  command.option("--offset", offset, "N", "Start at this offset");
  command.option("--from", from, "TIME",
                 "Start at this time: ISO 8601, epoch milliseconds, or -15m");
  command.option("--from-group", from_group, "GROUP",
                 "Start where this group has committed, without joining it");
  command.option("--to", to, "TIME", "End with this day, minute or second, inclusive");
  command.option("--to-offset", to_offset, "N", "End at this offset, inclusive");
  command.option("--lateness", lateness, "DURATION",
                 "Leave a partition at its first record this far past --to");
  command.option("--recent", recent, "N", "Look only at the newest N records, newest first");
  command.flag("--newest", newest, "Go newest first, as far back as it takes");
  command.flag("--follow", follow, "Keep reading; starts at the end unless a start is given");
  command.option("--cursor", cursor, "CURSOR|@FILE", "Continue a read that stopped early");
  command.option("--pass", pass, "TOPIC:PARTITION:OFFSET",
                 "Go on if the read fails at this record; may be repeated");
  command.option("--isolation", isolation, "LEVEL", "committed (default) or uncommitted");
  command.option("--group", group, "GROUP",
                 "Share the read with other members, and commit progress");

  command.section("Limits");
  command.option("-c,--limit", limit, "N", "Stop at the Nth match");
  command.option("--max-scan", max_scan, "N|none", "Stop after scanning this many records");
  command.option("--max-time", max_time, "DURATION|none",
                 "Stop after this long; a server has a default");
  command.option("--max-rate", max_rate, "SIZE", "Fetch at most this much a second");
  command.option("--broker-timeout", broker_timeout, "DURATION",
                 "How long a running read waits for a missing leader (default 30s)");

  command.section("Output");
  command.option("--output", output, "FORM",
                 "table (default on a terminal), json (default otherwise), value, csv or export");
  command.option("-f,--format", format, "FORMAT",
                 "kcat's tokens: %t %p %o %T %k %K %s %S %R %h \\n");
  command.flag("--count", count, "Print only the number of matches");
  command.flag("--stats", stats, "Make the closing line on standard error JSON");

  connection.declare(command);
  remote.declare(command);
  command.option("--fetcher", fetcher, "NAME", "auto (default), direct or librdkafka");

  command.examples({
      "sluice read orders -b localhost:9092 --contains needle-7731",
      R"(sluice read orders --jsonpath '$[?(@.status=="FAILED")]' --from -2h --output json)",
      "sluice read orders --where '$.retries > 3' --where 'header:trace-id missing' --count",
      "sluice read orders --registry http://localhost:8081 --where '$.orderId = ord-000077310'",
      "sluice read orders --script 'return value?.items?.length > 1 && !value.paid'",
      "sluice read 'orders.*' --newest --limit 20",
      "sluice read orders --server https://sluice.example.org --contains failed --max-time none",
  });
}

}  // namespace sluice::cli
