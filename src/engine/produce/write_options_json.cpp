#include <limits>

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "base/core/units.h"
#include "engine/produce/write_options.h"

namespace sluice::produce {
namespace {

/// Each takes far more memory than its JSON does.
constexpr std::size_t most_headers = 10'000;

/// Reads a text that is Base64 if `encoded`.
WriteOptions::Text take_text(json::Members& members, std::string_view name, bool encoded) {
  if (!encoded) return members.text(name);
  return members.parsed(name, [](const std::string& text) -> Result<std::string> {
    if (auto bytes = base64_decode(text)) return *std::move(bytes);
    return fail(Fault::Invalid, "expected Base64");
  });
}

/// Reads a number or a string through `parse`.
template <typename T>
std::optional<T> take_scalar(json::Members& members, std::string_view name,
                             Result<T> (*parse)(std::string_view)) {
  const auto node = members.node(name);
  if (!node) return std::nullopt;
  const auto value = parse(node->is_container() ? "?" : node->text());
  if (value) return *value;
  members.refuse(name, value.error().message);
  return std::nullopt;
}

Result<Timestamp> parse_stamp(std::string_view text) { return parse_time(text, current_time()); }

void take_timestamp(json::Members& members, WriteOptions& options) {
  const auto node = members.node("timestamp");
  if (!node) return;
  options.restamp = node->text() == "now";
  if (node->kind() == json::Kind::Number)
    options.timestamp = parse_integer<Timestamp>(node->text());
  if (!options.timestamp) options.timestamp = take_scalar(members, "timestamp", parse_stamp);
}

WriteOptions take_common(json::Members& members, std::int64_t most_repeats, bool encoded) {
  WriteOptions options;
  options.key = take_text(members, "key", encoded);
  options.value = take_text(members, "value", encoded);
  const auto listed = members.node("headers");
  const bool too_many = listed && listed->children().count() > most_headers;
  if (too_many) members.refuse("headers", formatted("expected at most {}", most_headers));
  for (json::Members& header :
       too_many ? std::vector<json::Members>() : members.objects("headers")) {
    const auto name = take_text(header, "name", encoded);
    if (!name) header.refuse("name", "it is required");
    options.headers.push_back({name.value_or(""), take_text(header, "value", encoded)});
  }
  if (const auto partition =
          members.integer("partition", 0, std::numeric_limits<client::PartitionId>::max()))
    options.partition = static_cast<client::PartitionId>(*partition);
  take_timestamp(members, options);
  options.key_serde = {.serde = members.text("keySerde"), .subject = members.text("keySubject")};
  options.value_serde = {.serde = members.text("valueSerde"),
                         .subject = members.text("valueSubject")};
  if (const auto repeat = members.integer("repeat", 1, most_repeats))
    options.repeat = static_cast<std::uint64_t>(*repeat);
  options.sending.compression = members.text("compression");
  options.force = members.flag("force");
  options.lenient = members.flag("lenient");
  options.keep_timestamps = members.flag("keepTimestamps");
  options.dry_run = members.flag("dryRun");
  return options;
}

WriteOptions::Text encode(const WriteOptions::Text& text) {
  return text.transform([](const std::string& bytes) { return base64_encode(bytes); });
}

}  // namespace

WriteOptions WriteOptions::take_typed(json::Members& members, std::int64_t most_repeats) {
  WriteOptions options = take_common(members, most_repeats, false);
  // A tombstone deletes, so it has to be asked for.
  if (!members.has("value")) members.refuse("value", "it is required; null sends a tombstone");
  options.null_value = !options.value;
  return options;
}

WriteOptions WriteOptions::take_upload(json::Members& members, std::int64_t most_repeats) {
  const bool encoded = members.flag("base64");
  WriteOptions options = take_common(members, most_repeats, encoded);
  options.null_key = members.flag("nullKey");
  options.null_value = members.flag("nullValue");
  options.input = members.text("input");
  options.key_delimiter = take_text(members, "keyDelimiter", encoded);
  options.binary = members.flag("binary");
  options.encoding = members.text("encoding");
  options.as_values = members.flag("asValues");
  options.key_field = members.text("keyField");
  options.csv_delimiter = members.text("csvDelimiter");
  if (const auto lines = members.integer("skipLines"))
    options.skip_lines = static_cast<std::uint64_t>(*lines);
  options.empty_value = members.text("emptyValue");
  options.stream = members.flag("stream");
  options.whole = members.flag("whole");
  options.keep_partitions = members.flag("keepPartitions");
  options.rate = take_scalar(members, "rate", parse_rate);
  options.sending.patience =
      take_scalar(members, "brokerTimeout", parse_duration).value_or(options.sending.patience);
  return options;
}

json::Object WriteOptions::upload_json() const {
  std::vector<json::Object> listed(headers.size());
  for (std::size_t i = 0; i < headers.size(); ++i)
    listed[i].add("name", base64_encode(headers[i].name)).add("value", encode(headers[i].value));
  json::Object options;
  // A command line need not be UTF-8.
  options.add("base64", true)
      .add_if("key", encode(key))
      .add_if("value", encode(value))
      .add("nullKey", null_key)
      .add("nullValue", null_value)
      .add_if("repeat", repeat)
      .add("headers", listed)
      .add_if("input", input)
      .add_if("keyDelimiter", encode(key_delimiter))
      .add("binary", binary)
      .add_if("encoding", encoding)
      .add_if("keyField", key_field)
      .add_if("csvDelimiter", csv_delimiter)
      .add_if("skipLines", skip_lines)
      .add_if("emptyValue", empty_value)
      .add("whole", whole)
      .add_if("partition", partition)
      .add("keepPartitions", keep_partitions)
      .add_if("keySerde", key_serde.serde)
      .add_if("keySubject", key_serde.subject)
      .add_if("valueSerde", value_serde.serde)
      .add_if("valueSubject", value_serde.subject)
      .add_if("compression", sending.compression)
      .add_if("rate", rate)
      .add("brokerTimeout", formatted("{}ms", sending.patience.count()))
      .add("dryRun", dry_run);
  // A server refuses a member that it does not know, so these are sent only when they are set.
  for (const auto& [name, set] : {std::pair("asValues", as_values),
                                  {"stream", stream},
                                  {"force", force},
                                  {"lenient", lenient},
                                  {"keepTimestamps", keep_timestamps}}) {
    if (set) options.add(name, true);
  }
  return restamp ? options.add("timestamp", "now") : options.add_if("timestamp", timestamp);
}

}  // namespace sluice::produce
