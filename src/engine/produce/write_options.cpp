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

/// An order that has only the members of typed records breaks none of the rules that name flags.
Checked<> check_combination(const WriteOptions& order) {
  struct Rule {
    bool broken;
    const char* member;
    const char* message;
  };
  const std::string form = order.input.value_or("lines");
  const bool keyed = order.key || order.null_key;
  const Rule rules[] = {
      {!client::is_topic_name(order.sending.topic), "",
       "a topic name has only letters, digits, '.', '_' and '-'"},
      {order.key && order.null_key, "nullKey", "give only one of --key and --null-key"},
      {order.value && order.null_value, "nullValue", "give only one of --value and --null-value"},
      {order.typed() && order.whole, "whole",
       "give either a value or a file; put quotes around a value that has spaces"},
      {order.typed() && (order.input || order.key_delimiter || order.binary), "value",
       "--input, -K and --binary are for a file or standard input, and not for a typed value"},
      {!order.typed() && order.repeat, "repeat", "--repeat needs --value or --null-value"},
      {form != "lines" && (order.key_delimiter || order.binary), "input",
       "-K and --binary are only for --input lines"},
      {keyed && order.key_delimiter, "keyDelimiter", "give only one of --key, --null-key and -K"},
      {order.key_delimiter == "", "keyDelimiter", "-K: the delimiter is empty"},
      {order.keep_partitions && order.partition, "keepPartitions",
       "give only one of -p and --keep-partitions"},
      {order.keep_partitions && form == "lines", "keepPartitions",
       "--keep-partitions needs --input export, json or csv"},
      {order.encoding && (order.typed() || order.binary || form == "export"), "encoding",
       "--encoding is for the text of a file or standard input, and not for --binary or an export"},
      {order.as_values && form != "json" && form != "csv", "asValues",
       "--as-values needs --input json or csv"},
      {order.key_field && (keyed || order.key_delimiter), "keyField",
       "give only one of --key, --null-key, -K and --key-field"},
      {form != "csv" && (order.csv_delimiter || order.skip_lines || order.empty_value), "input",
       "--csv-delimiter, --skip-lines and --empty-value are only for --input csv"},
      {order.csv_delimiter && (order.csv_delimiter->size() != 1 || order.csv_delimiter == "\""),
       "csvDelimiter", "--csv-delimiter: expected one ASCII character, other than a quote"},
      {order.empty_value && order.empty_value != "tombstone" && order.empty_value != "text",
       "emptyValue", "--empty-value: expected tombstone or text"},
      {order.stream && (order.whole || order.typed()), "stream", "--stream is for standard input"},
      {form == "export" &&
           (order.key || order.key_field || is_made(order.key_serde) || is_made(order.value_serde)),
       "input", "an export is sent as the bytes that it holds, so it takes no --key and no serde"},
  };
  for (const auto& [broken, member, message] : rules) {
    if (broken) return std::unexpected(WriteOptions::Refusal{member, {Fault::Invalid, message}});
  }
  return {};
}

InputOptions input_options(const WriteOptions& order) {
  InputOptions options{.encoding = order.encoding,
                       .key_delimiter = order.key_delimiter.value_or(""),
                       .binary = order.binary,
                       .chosen = order.input.has_value(),
                       .as_values = order.as_values,
                       .lenient = order.lenient,
                       .skip_lines = order.skip_lines};
  if (order.csv_delimiter) options.delimiter = order.csv_delimiter->front();
  if (order.empty_value)
    options.empty_value = order.empty_value == "text" ? EmptyValue::Text : EmptyValue::Tombstone;
  return options;
}

Checked<StreamedRecords> choose_input(const WriteOptions& order) {
  if (order.encoding) {
    if (const auto known = TextDecoder::open(*order.encoding); !known)
      return std::unexpected(WriteOptions::Refusal{"encoding", known.error().within("--encoding")});
  }
  const std::string form = order.input.value_or("lines");
  StreamedRecords reading{.options = input_options(order), .stream = order.stream};
  if (form == "lines") reading.open = line_input;
  if (form == "json") reading.open = json_input;
  if (form == "csv") reading.open = csv_input;
  if (form == "export") reading.open = export_input;
  if (reading.open) return reading;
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

EncoderSettings WriteOptions::writing(const serde::Catalog& catalog, serde::Side side,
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
