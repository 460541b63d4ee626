#include "cli/produce_flags.h"

#include "base/units.h"
#include "cli/flag_values.h"
#include "output/pieces.h"

namespace sluice::cli {
namespace {

std::string unescaped(std::string_view rest) {
  std::string text;
  while (!rest.empty()) {
    const char next = rest.front();
    rest.remove_prefix(1);
    text += next == '\\' ? output::take_escape(rest) : next;
  }
  return text;
}

Result<produce::Order::Header> parse_header(const std::string& text) {
  const std::size_t equals = text.find('=');
  produce::Order::Header header{.name = text.substr(0, equals)};
  if (header.name.contains(equals == std::string::npos ? ":" : ": "))
    return fail(Fault::Invalid, "-H: write NAME=VALUE, with = and not a colon");
  if (equals != std::string::npos) header.value = text.substr(equals + 1);
  return header;
}

}  // namespace

void ProduceFlags::declare(Command& command) {
  command.argument("TOPIC", topic, "The topic, which has to exist");
  command.argument("FILE", file, "Records to check and then send (default: standard input)");

  command.section("Typed records");
  command.option("--value", value, "TEXT",
                 "The value. Typed text may have ${counter}, ${uuid}, ${timestamp}, ${now} and "
                 "${random:MIN:MAX}");
  command.flag("--null-value", null_value, "Send a tombstone");
  command.option("--repeat", repeat, "N", "Send N records");

  command.section("Input");
  command.option("--input", input, "FORM",
                 "lines (default), json (of sluice read or kcat -J), csv or export");
  command.option("-K,--key-delimiter", key_delimiter, "DELIM",
                 "A line's key is what comes before this; \\t is a tab");
  command.flag("--binary", binary, "Take lines as the bytes they are, split only at LF");
  command.flag("--keep-partitions", keep_partitions, "Send records to the partitions they name");

  command.section("Every record");
  command.option("-k,--key", key, "TEXT", "The key");
  command.flag("--null-key", null_key, "Send no key");
  command.option("-H,--header", headers, "NAME=VALUE",
                 "Add a header, which is null without =; may be repeated");
  command.option("-p,--partition", partition, "N",
                 "This partition (default: where Java's partitioner puts the key)");
  command.option("--timestamp", timestamp, "TIME",
                 "ISO 8601, epoch milliseconds, -15m, or now for the time of sending");

  command.section("Sending");
  command.option("-z,--compression", compression, "CODEC", "none, gzip, snappy, lz4 or zstd");
  command.option("--rate", rate, "N", "At most N records a second");
  command.option("--broker-timeout", broker_timeout, "DURATION",
                 "How long to wait with no acknowledgement (default 12s)");
  command.flag("--dry-run", dry_run, "Check the records and print them as an export; send nothing");

  serdes.declare(command);
  serdes.declare_subjects(command);
  connection.declare(command);
  remote.declare(command);

  command.examples({
      R"(sluice produce orders --key 'k${counter}' --value '{"n":${counter}}' --repeat 100)",
      "sluice produce orders --key k7 --null-value",
      "sluice produce orders orders.txt -K :",
      "sluice read orders.dlq --output export | sluice produce orders --input export",
  });
}

Result<produce::Order> ProduceFlags::order() const {
  if (!topic) return fail(Fault::Invalid, "name the topic to write to");
  produce::Order made{.sending = {.topic = *topic, .compression = compression},
                      .key = key,
                      .value = value,
                      .null_key = null_key,
                      .null_value = null_value,
                      .input = input,
                      .key_delimiter = key_delimiter.transform(unescaped),
                      .binary = binary,
                      .whole = file && (typed() || file != "-"),
                      .keep_partitions = keep_partitions,
                      .restamp = timestamp == "now",
                      .key_serde = serdes.key,
                      .value_serde = serdes.value,
                      .dry_run = dry_run};
  made.repeat = SLUICE_TRY(parse_flag("--repeat", repeat, parse_count));
  for (const std::string& header : headers)
    made.headers.push_back(SLUICE_TRY(parse_header(header)));
  made.partition = SLUICE_TRY(parse_flag("-p", partition, parse_whole<client::PartitionId, 0>));
  made.rate = SLUICE_TRY(parse_flag("--rate", rate, produce::parse_rate));
  made.timestamp = SLUICE_TRY(parse_flag("--timestamp", timestamp, [](std::string_view text) {
    return parse_time(text, current_time());
  }));
  made.sending.patience = SLUICE_TRY(parse_flag("--broker-timeout", broker_timeout, parse_duration))
                              .value_or(made.sending.patience);
  return made;
}

}  // namespace sluice::cli
