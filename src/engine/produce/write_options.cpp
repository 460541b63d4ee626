#include "engine/produce/write_options.h"

#include <charconv>

#include "base/core/text_file.h"
#include "kafka/client/topic_names.h"

namespace sluice::produce {
namespace {

template <typename T = void>
using Checked = std::expected<T, WriteOptions::Refusal>;

bool is_made(const serde::SerdeChoice& choice) {
  return choice.serde || choice.schema || choice.subject;
}

/// The messages name flags. The API's `ProduceRequest` lacks the members to break those rules.
Checked<> check_combination(const WriteOptions& options) {
  struct Rule {
    bool broken;
    const char* member;
    const char* message;
  };
  const std::string form = options.input.value_or("lines");
  const bool keyed = options.key || options.null_key;
  const Rule rules[] = {
      {!client::is_topic_name(options.sending.topic), "",
       "a topic name has only letters, digits, '.', '_' and '-'"},
      {options.key && options.null_key, "nullKey", "give only one of --key and --null-key"},
      {options.value && options.null_value, "nullValue",
       "give only one of --value and --null-value"},
      {options.typed() && options.whole, "whole",
       "give either a value or a file; put quotes around a value that has spaces"},
      {options.typed() && (options.input || options.key_delimiter || options.binary), "value",
       "--input, -K and --binary are for a file or standard input, and not for a typed value"},
      {!options.typed() && options.repeat, "repeat", "--repeat needs --value or --null-value"},
      {form != "lines" && (options.key_delimiter || options.binary), "input",
       "-K and --binary are only for --input lines"},
      {keyed && options.key_delimiter, "keyDelimiter", "give only one of --key, --null-key and -K"},
      {options.key_delimiter == "", "keyDelimiter", "-K: the delimiter is empty"},
      {options.keep_partitions && options.partition, "keepPartitions",
       "give only one of -p and --keep-partitions"},
      {options.keep_partitions && form == "lines", "keepPartitions",
       "--keep-partitions needs --input export, json or csv"},
      {options.encoding && (options.typed() || options.binary || form == "export"), "encoding",
       "--encoding is for the text of a file or standard input, and not for --binary or an export"},
      {options.as_values && form != "json" && form != "csv", "asValues",
       "--as-values needs --input json or csv"},
      {options.key_field && (keyed || options.key_delimiter), "keyField",
       "give only one of --key, --null-key, -K and --key-field"},
      {form != "csv" && (options.csv_delimiter || options.skip_lines || options.empty_value),
       "input", "--csv-delimiter, --skip-lines and --empty-value are only for --input csv"},
      {options.csv_delimiter &&
           (options.csv_delimiter->size() != 1 || options.csv_delimiter == "\""),
       "csvDelimiter", "--csv-delimiter: expected one ASCII character, other than a quote"},
      {options.empty_value && options.empty_value != "tombstone" && options.empty_value != "text",
       "emptyValue", "--empty-value: expected tombstone or text"},
      {options.stream && (options.whole || options.typed()), "stream",
       "--stream is for standard input"},
      {form == "export" && (options.key || options.key_field || is_made(options.key_serde) ||
                            is_made(options.value_serde)),
       "input", "an export is sent as the bytes that it holds, so it takes no --key and no serde"},
  };
  for (const auto& [broken, member, message] : rules) {
    if (broken) return std::unexpected(WriteOptions::Refusal{member, {Fault::Invalid, message}});
  }
  return {};
}

Checked<StreamedRecords> choose_input(const WriteOptions& options) {
  if (options.encoding) {
    if (const auto known = TextDecoder::open(*options.encoding); !known)
      return std::unexpected(WriteOptions::Refusal{"encoding", known.error().within("--encoding")});
  }
  const std::string form = options.input.value_or("lines");
  InputOptions input{.encoding = options.encoding,
                     .key_delimiter = options.key_delimiter.value_or(""),
                     .binary = options.binary,
                     .chosen = options.input.has_value(),
                     .as_values = options.as_values,
                     .lenient = options.lenient,
                     .skip_lines = options.skip_lines};
  if (options.csv_delimiter) input.delimiter = options.csv_delimiter->front();
  if (options.empty_value)
    input.empty_value = options.empty_value == "text" ? EmptyValue::Text : EmptyValue::Tombstone;
  StreamedRecords streamed{.options = std::move(input), .stream = options.stream};
  if (form == "lines") streamed.open = line_input;
  if (form == "json") streamed.open = json_input;
  if (form == "csv") streamed.open = csv_input;
  if (form == "export") streamed.open = export_input;
  if (streamed.open) return streamed;
  return std::unexpected(WriteOptions::Refusal{
      "input", {Fault::Invalid, "--input: expected lines, json, csv or export"}});
}

}  // namespace

Checked<WriteRequest> WriteOptions::request(Wording wording) const {
  SLUICE_TRY(check_combination(*this));
  const auto parse = [&](const Text& text, const std::string& member,
                         std::string_view flag) -> Checked<TypedText> {
    if (!text) return std::nullopt;
    auto parsed = Template::parse(*text);
    if (parsed) return *std::move(parsed);
    return std::unexpected(
        Refusal{member, parsed.error().within(wording == Wording::Flags ? flag : member)});
  };

  WriteRequest made{.topic = sending.topic,
                    .force = force,
                    .partition = partition,
                    .keep_partitions = keep_partitions,
                    .timestamp = timestamp,
                    .restamp = restamp,
                    .keep_timestamps = keep_timestamps,
                    .wording = wording,
                    .rate = rate};
  if (key_field) {
    auto field = KeyField::parse(*key_field);
    if (!field) return std::unexpected(Refusal{"keyField", field.error().within("--key-field")});
    made.key_field = *std::move(field);
  }
  if (wording == Wording::Members) made.restamp_option = {};
  if (typed()) {
    made.records = TypedRecords{SLUICE_TRY(parse(value, "value", "--value")), repeat.value_or(1)};
  } else {
    made.records = SLUICE_TRY(choose_input(*this));
  }
  if (key || null_key) made.key.emplace(SLUICE_TRY(parse(key, "key", "--key")));
  for (const Header& header : headers) {
    TypedText text =
        SLUICE_TRY(parse(header.value, formatted("headers[{}]", made.headers.size()), "-H"));
    made.headers.emplace_back(header.name, std::move(text));
  }
  return made;
}

EncoderSettings WriteOptions::encoder_settings(const serde::Catalog& catalog, serde::Side side,
                                               serde::SubjectHints hints) const {
  return {[catalog, topic = sending.topic, side, hints = std::move(hints)] {
            return catalog.writer(topic, side, hints);
          },
          is_made(choice(side)), lenient};
}

Result<double> parse_rate(std::string_view text) {
  if (text.ends_with("/s")) text.remove_suffix(2);
  double rate = 0;
  const char* const end = std::to_address(text.end());
  if (std::from_chars(std::to_address(text.begin()), end, rate).ptr == end && rate >= 1e-6 &&
      rate <= 1e12) {
    return rate;
  }
  return fail(Fault::Invalid, "expected a number of records per second, above zero");
}

}  // namespace sluice::produce
