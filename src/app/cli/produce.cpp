#include <unistd.h>

#include <csignal>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/produce_upload.h"
#include "app/cli/remote.h"
#include "app/cli/serde_flags.h"
#include "app/cli/signals.h"
#include "app/cli/terminal.h"
#include "base/core/text_file.h"
#include "base/core/units.h"
#include "engine/output/pieces.h"
#include "engine/produce/write_options.h"
#include "engine/query/option_types.h"
#include "formats/registry/open.h"
#include "kafka/connect/open.h"
#include "server/api/recent_formats.h"

namespace sluice::cli {
namespace {

/// The flags of `sluice produce`, as typed.
struct ProduceFlags {
  using Text = std::optional<std::string>;

  Text topic, file;
  /// The flags that are taken as they are typed.
  produce::WriteOptions given;
  /// The flags that `options` has to parse.
  Text repeat, timestamp, partition, skip_lines, rate, broker_timeout;
  std::vector<std::string> headers;

  SerdeFlags serdes;
  ConnectionFlags connection;
  RemoteFlags remote;

  void declare(Command& command);

  /// Reads the flags that say what to send. `WriteOptions::request` checks how they go together.
  [[nodiscard]] Result<produce::WriteOptions> options() const;
};

std::string unescaped(std::string_view rest) {
  std::string text;
  while (!rest.empty()) {
    const char next = rest.front();
    rest.remove_prefix(1);
    text += next == '\\' ? output::take_escape(rest) : next;
  }
  return text;
}

Result<produce::WriteOptions::Header> parse_header(const std::string& text) {
  const std::size_t equals = text.find('=');
  produce::WriteOptions::Header header{.name = text.substr(0, equals)};
  if (header.name.contains(equals == std::string::npos ? ":" : ": "))
    return fail(Fault::Invalid, "-H: write NAME=VALUE, with = and not a colon");
  if (equals != std::string::npos) header.value = text.substr(equals + 1);
  return header;
}

/// Puts the text of the file that `--value @FILE` names in its place. `@@` stands for an `@`.
Result<> read_value_file(produce::WriteOptions& options) {
  if (!options.value || !options.value->starts_with('@')) return {};
  options.value->erase(0, 1);
  if (options.value->starts_with('@')) return {};
  const std::string path = *options.value;
  auto content = read_file(path);
  if (!content)
    return fail(content.error().fault, "--value: {}; write @@ for a value that starts with @",
                content.error().message);
  if (!std::exchange(options.binary, false)) {
    content = to_utf8(*content, std::exchange(options.encoding, std::nullopt).value_or("UTF-8"));
    if (!content) {
      return fail(Fault::Invalid,
                  "{}: {}; name its encoding with --encoding NAME, or send its bytes with --binary",
                  path, content.error().message);
    }
  }
  options.value = produce::Template::escaped(*content);
  return {};
}

/// Whether a CSV file is about to be read as lines, which would send its heading as a record.
bool is_table_taken_for_lines(const std::string& path, const produce::WriteOptions& options) {
  const std::string name = ascii_lower(path);
  return (name.ends_with(".csv") || name.ends_with(".tsv")) && !options.input &&
         !options.key_delimiter && !options.binary && !options.typed();
}

void ProduceFlags::declare(Command& command) {
  command.argument("TOPIC", topic, "The topic, which has to exist");
  command.argument("FILE", file, "Records to check and then send (default: standard input)");

  command.section("Typed records");
  command.option("--value", given.value, "TEXT",
                 "The value, or @FILE for a file's text. Typed text may have ${counter}, ${uuid}, "
                 "${timestamp}, ${now} and "
                 "${random:MIN:MAX}");
  command.flag("--null-value", given.null_value, "Send a tombstone");
  command.option("--repeat", repeat, "N", "Send N records");

  command.section("Input");
  command.option("--input", given.input, "FORM", "lines (default), json, csv or export");
  command.option("--encoding", given.encoding, "NAME",
                 "Such as windows-1250 (default: UTF-8, or what a byte order mark says)");
  command.flag("--as-values", given.as_values,
               "Each JSON object or CSV row is a value, even if it has a member named value");
  command.option("--csv-delimiter", given.csv_delimiter, "CHAR",
                 "What is between cells (default: what the heading has)");
  command.option("--skip-lines", skip_lines, "N", "The number of lines above the CSV heading");
  command.option("--empty-value", given.empty_value, "WHAT",
                 "What an empty value cell stands for: tombstone or text");
  command.flag("--stream", given.stream,
               "Send records with offsets at once, with no wait to sort them");
  command.option("-K,--key-delimiter", given.key_delimiter, "DELIM",
                 "A line's key is what comes before this; \\t is a tab");
  command.flag("--binary", given.binary, "Take lines as the bytes they are, split only at LF");
  command.flag("--keep-partitions", given.keep_partitions,
               "Send records to the partitions they name");

  command.section("Every record");
  command.option("-k,--key", given.key, "TEXT", "The key");
  command.flag("--null-key", given.null_key, "Send no key");
  command.option("--key-field", given.key_field, "PATH",
                 "Take the key from the value: a JSONPath, or a member's or column's name");
  command.option("-H,--header", headers, "NAME=VALUE",
                 "Add a header, which is null without =; may be repeated");
  command.option("-p,--partition", partition, "N",
                 "This partition (default: where Java's partitioner puts the key)");
  command.option("--timestamp", timestamp, "TIME",
                 "ISO 8601, epoch milliseconds, -15m, or now for the time of sending");

  command.section("Checks");
  command.flag("--lenient", given.lenient,
               "Leave out unknown members and columns, and do not refuse them");
  command.flag("--force", given.force,
               "Send records that are masked, or not in the topic's format");
  command.flag("--keep-timestamps", given.keep_timestamps,
               "Send timestamps that are past the topic's retention, or in 1970");

  command.section("Sending");
  command.option("-z,--compression", given.sending.compression, "CODEC",
                 "none, gzip, snappy, lz4 or zstd");
  command.option("--rate", rate, "N", "At most N records a second");
  command.option("--broker-timeout", broker_timeout, "DURATION",
                 "How long to wait with no acknowledgement (default 12s)");
  command.flag("--dry-run", given.dry_run,
               "Check the records and print them as an export; send nothing");

  serdes.declare(command);
  serdes.declare_subjects(command);
  connection.declare(command);
  remote.declare(command);

  command.examples({
      R"(sluice produce orders --key 'k${counter}' --value '{"n":${counter}}' --repeat 100)",
      "sluice produce orders --key k7 --null-value",
      "sluice produce orders orders.txt -K :",
      "sluice read orders --recent 50 --output export | sluice produce orders.copy --input export",
  });
}

Result<produce::WriteOptions> ProduceFlags::options() const {
  if (!topic) return fail(Fault::Invalid, "name the topic to write to");
  produce::WriteOptions made = given;
  made.sending.topic = *topic;
  made.key_delimiter = given.key_delimiter.transform(unescaped);
  made.csv_delimiter = given.csv_delimiter.transform(unescaped);
  made.whole = file && (given.typed() || file != "-");
  made.restamp = timestamp == "now";
  made.key_serde = serdes.key;
  made.value_serde = serdes.value;
  SLUICE_TRY(read_value_file(made));
  if (file && is_table_taken_for_lines(*file, made)) {
    return fail(Fault::Invalid,
                "the file is named as a table, whose rows --input csv would send; --input lines "
                "sends each line whole, the heading too");
  }
  made.skip_lines =
      SLUICE_TRY(parse_flag("--skip-lines", skip_lines, query::parse_whole<std::uint64_t, 0>));
  made.repeat = SLUICE_TRY(parse_flag("--repeat", repeat, query::parse_whole<std::uint64_t, 1>));
  for (const std::string& header : headers)
    made.headers.push_back(SLUICE_TRY(parse_header(header)));
  made.partition =
      SLUICE_TRY(parse_flag("-p", partition, query::parse_whole<client::PartitionId, 0>));
  made.rate = SLUICE_TRY(parse_flag("--rate", rate, produce::parse_rate));
  made.timestamp = SLUICE_TRY(parse_flag("--timestamp", timestamp, [](std::string_view text) {
    return parse_time(text, current_time());
  }));
  made.sending.patience = SLUICE_TRY(parse_flag("--broker-timeout", broker_timeout, parse_duration))
                              .value_or(made.sending.patience);
  return made;
}

std::string records(std::uint64_t count) {
  return formatted("{} record{}", format_count(count), count == 1 ? "" : "s");
}

bool was_signalled() { return caught_signal() != 0; }

/// The line that a write ends with: its error, if any, and what was sent.
std::string describe(const produce::WriteOutcome& outcome, const ProduceFlags& flags,
                     bool unknown) {
  std::string line = outcome.error ? outcome.error->message + "; " : "";
  if (flags.given.dry_run) {
    if (!outcome.error)
      line += formatted("{} would be sent to {}; ", records(outcome.taken), *flags.topic);
    return line + "0 records sent, as this is a dry run";
  }
  if (unknown)
    return line + "records may have been sent, and the server's audit trail has their count";
  const client::Deliveries& deliveries = outcome.deliveries;
  line += records(deliveries.acknowledged) + " sent";
  if (!outcome.error) return line + " to " + *flags.topic;
  if (deliveries.in_doubt > 0)
    line += formatted(", and {} more may have arrived", format_count(deliveries.in_doubt));
  if (deliveries.acknowledged > 0 && deliveries.first_missing) {
    line += formatted("; the first without an acknowledgement is {} {}",
                      flags.given.typed() ? "record" : "line", *deliveries.first_missing);
  }
  return line;
}

/// Sets `unknown` when a server was lost before it said what it had sent.
Result<produce::WriteOutcome> send(const ProduceFlags& flags, bool& unknown) {
  const produce::WriteOptions options = SLUICE_TRY(flags.options());
  auto request = options.request(produce::Wording::Flags);
  if (!request) return fail(request.error().error);
  const std::optional<Remote> remote = SLUICE_TRY(flags.remote.open(flags.connection));
  std::optional<ClusterChoice> cluster;
  if (!remote) {
    cluster = SLUICE_TRY(flags.connection.resolve());
    const serde::Catalog catalog = SLUICE_TRY(flags.serdes.resolve(*cluster));
    request->keys = options.encoder_settings(catalog, serde::Side::Key);
    request->values = options.encoder_settings(catalog, serde::Side::Value);
    request->format_sources.registry = SLUICE_TRY(registry::open(cluster->settings.registry));
    request->format_sources.recent = [&] {
      return server::sample_recent(cluster->settings, options.sending.topic, was_signalled);
    };
  } else if (options.key_serde.schema || options.value_serde.schema ||
             !flags.serdes.proto_paths.empty()) {
    return fail(Fault::Invalid,
                "--key-schema, --value-schema and --proto-path cannot be used with --server: "
                "schema files are named in the server's configuration");
  }

  const std::string path = flags.file.value_or("-");
  std::unique_ptr<produce::Feed> feed;
  if (auto* const streamed = std::get_if<produce::StreamedRecords>(&request->records)) {
    feed = SLUICE_TRY(
        produce::open_feed(path, remote ? produce::Passes::Once : produce::Passes::Twice));
    streamed->feed = feed.get();
  }
  std::unique_ptr<client::Producer> producer;
  if (cluster) producer = SLUICE_TRY(client::open_producer(cluster->settings, options.sending));
  if (feed && path == "-" && ::isatty(STDIN_FILENO) == 1)
    say("type one record on each line, and Ctrl-D to end");

  produce::WriteObserver observer{.warn = say, .cancelled = was_signalled};
  if (flags.given.dry_run)
    observer.preview = [](std::string_view lines) { return write_all(StandardStream::Out, lines); };
  catch_signals();
  catch_hangup();
  if (producer) return produce::write(*request, *producer, observer);
  Uploaded uploaded = upload(*remote, options, feed.get(), observer);
  unknown = uploaded.unknown;
  return std::move(uploaded.outcome);
}

int run(const ProduceFlags& flags) {
  bool unknown = false;
  const auto sent = send(flags, unknown);
  const produce::WriteOutcome outcome = sent ? *sent : produce::WriteOutcome{.error = sent.error()};
  const bool cancelled = outcome.error && outcome.error->fault == Fault::Cancelled;
  // Only a dry run prints, so only its reader can have left.
  if (cancelled && caught_signal() == 0) {
    if (flags.given.typed() || flags.file.value_or("-") != "-") return status_done;
    say("the output was closed, so the rest of standard input was not checked");
    return 128 + SIGPIPE;
  }
  say(describe(outcome, flags, unknown));
  if (cancelled) return 128 + caught_signal();
  return outcome.error ? status_failed : status_done;
}

}  // namespace

CommandAction declare_produce(Command& command) {
  const auto flags = std::make_shared<ProduceFlags>();
  flags->declare(command);
  return [flags] { return run(*flags); };
}

}  // namespace sluice::cli
