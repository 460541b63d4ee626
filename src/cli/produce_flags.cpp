#include "cli/produce_flags.h"

#include <charconv>

#include "base/strings.h"
#include "base/units.h"
#include "cli/flag_values.h"
#include "output/pieces.h"
#include "scan/topics.h"

namespace sluice::cli {
namespace {

bool is_made(const serde::Choice& choice) {
  return choice.serde || choice.schema || choice.subject;
}

Result<> check_combination(const ProduceFlags& flags) {
  const std::string form = flags.input.value_or("lines");
  const bool keyed = flags.key || flags.null_key;
  const std::pair<bool, std::string_view> rules[] = {
      {!flags.topic, "name the topic to write to"},
      {flags.topic && !scan::is_topic_name(*flags.topic),
       "a topic name has only letters, digits, '.', '_' and '-'"},
      {flags.key && flags.null_key, "give only one of --key and --null-key"},
      {flags.value && flags.null_value, "give only one of --value and --null-value"},
      {flags.typed() && flags.file,
       "give either a value or a file; put quotes around a value that has spaces"},
      {flags.typed() && (flags.input || flags.key_delimiter || flags.binary),
       "--input, -K and --binary are for a file or standard input, and not for a typed value"},
      {!flags.typed() && flags.repeat, "--repeat needs --value or --null-value"},
      {form != "lines" && (flags.key_delimiter || flags.binary),
       "-K and --binary are only for --input lines"},
      {keyed && flags.key_delimiter, "give only one of --key, --null-key and -K"},
      {flags.key_delimiter == "", "-K: the delimiter is empty"},
      {flags.keep_partitions && flags.partition, "give only one of -p and --keep-partitions"},
      {flags.keep_partitions && form == "lines",
       "--keep-partitions needs --input export, json or csv"},
      {form == "export" && (flags.key || is_made(flags.serdes.key) || is_made(flags.serdes.value)),
       "an export is sent as the bytes that it holds, so it takes no --key and no serde"},
  };
  for (const auto& [broken, message] : rules) {
    if (broken) return fail(Fault::Invalid, "{}", message);
  }
  return {};
}

Result<double> parse_records_per_second(std::string_view text) {
  if (text.ends_with("/s")) text.remove_suffix(2);
  double rate = 0;
  const char* const end = std::to_address(text.end());
  if (std::from_chars(std::to_address(text.begin()), end, rate).ptr == end && rate >= 1e-6 &&
      rate <= 1e12) {
    return rate;
  }
  return fail(Fault::Invalid, "expected a number of records per second, above zero");
}

Result<produce::Reading> choose_input(const ProduceFlags& flags) {
  const std::string form = flags.input.value_or("lines");
  if (form == "json") return produce::Reading{.open = produce::json_input};
  if (form == "csv") return produce::Reading{.open = produce::csv_input};
  if (form == "export") return produce::Reading{.open = produce::export_input};
  if (form != "lines") return fail(Fault::Invalid, "--input: expected lines, json, csv or export");

  produce::LineOptions options{.binary = flags.binary, .chosen = flags.input.has_value()};
  const std::string typed = flags.key_delimiter.value_or("");
  for (std::string_view rest = typed; !rest.empty();) {
    const char next = rest.front();
    rest.remove_prefix(1);
    options.key_delimiter += next == '\\' ? output::take_escape(rest) : next;
  }
  return produce::Reading{
      .open = [options](produce::Intake intake) { return produce::line_input(intake, options); }};
}

Result<> resolve_records(const ProduceFlags& flags, produce::Request& request) {
  constexpr auto parse = produce::Template::parse;
  if (flags.typed()) {
    request.records = produce::Repetition{
        SLUICE_TRY(parse_flag("--value", flags.value, parse)),
        SLUICE_TRY(parse_flag("--repeat", flags.repeat, parse_count)).value_or(1)};
  } else {
    request.records = SLUICE_TRY(choose_input(flags));
  }
  if (flags.key || flags.null_key)
    request.key.emplace(SLUICE_TRY(parse_flag("--key", flags.key, parse)));
  for (const std::string& header : flags.headers) {
    const std::size_t equals = header.find('=');
    const std::string name = header.substr(0, equals);
    if (name.contains(equals == std::string::npos ? ":" : ": "))
      return fail(Fault::Invalid, "-H: write NAME=VALUE, with = and not a colon");
    ProduceFlags::Text value;
    if (equals != std::string::npos) value = header.substr(equals + 1);
    produce::Typed typed = SLUICE_TRY(parse_flag("-H", value, parse));
    request.headers.emplace_back(name, std::move(typed));
  }
  return {};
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

  command.examples({
      R"(sluice produce orders --key 'k${counter}' --value '{"n":${counter}}' --repeat 100)",
      "sluice produce orders --key k7 --null-value",
      "sluice produce orders orders.txt -K :",
      "sluice read orders.dlq --output export | sluice produce orders --input export",
  });
}

Result<produce::Request> ProduceFlags::request(const ClusterChoice& cluster) const {
  SLUICE_TRY(check_combination(*this));
  produce::Request request{.topic = *topic, .keep_partitions = keep_partitions};
  SLUICE_TRY(resolve_records(*this, request));
  request.partition = SLUICE_TRY(parse_flag("-p", partition, parse_whole<client::PartitionId, 0>));
  request.rate = SLUICE_TRY(parse_flag("--rate", rate, parse_records_per_second));
  request.restamp = timestamp == "now";
  request.timestamp = SLUICE_TRY(parse_flag("--timestamp", timestamp, [](std::string_view text) {
    return parse_time(text, current_time());
  }));
  if (input == "export") return request;

  const serde::Catalog catalog = SLUICE_TRY(serdes.resolve(cluster));
  const auto writing = [&](serde::Side side, const serde::Choice& choice) {
    return produce::Writing{[catalog, name = *topic, side] { return catalog.writer(name, side); },
                            is_made(choice)};
  };
  request.keys = writing(serde::Side::Key, serdes.key);
  request.values = writing(serde::Side::Value, serdes.value);
  return request;
}

Result<client::ProducerOptions> ProduceFlags::producer_options() const {
  client::ProducerOptions options{.topic = topic.value_or(""), .compression = compression};
  options.patience = SLUICE_TRY(parse_flag("--broker-timeout", broker_timeout, parse_duration))
                         .value_or(options.patience);
  return options;
}

}  // namespace sluice::cli
