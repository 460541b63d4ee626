#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/node.h"
#include "base/json/parser.h"
#include "formats/export/input_record.h"
#include "sluice/result.h"

namespace sluice::exports {

using JsonMember = std::optional<json::Node>;

/// The members that carry a key, a value or a header's name.
struct PayloadMembers {
  JsonMember text, base64;
  /// What a read said of the payload. Only `read --output json` and kcat write these.
  JsonMember serde, size, schema, kcat_schema, kcat_error;

  [[nodiscard]] bool present() const { return text || base64; }
};

/// The members of a JSON line that describes a record: in an export, from `read --output json`, or
/// from `kcat -J`.
struct Envelope {
  JsonMember format, topic, partition, offset, timestamp, headers, notes, masked;
  PayloadMembers key, value;
  /// The names of the members that none of the three forms has.
  std::vector<std::string_view> unknown_members;
};

/// Parses JSON lines that describe records. All that it returns points into the line or the parser,
/// and ends with the next `open`, `parse` or `headers_of`. Not thread-safe.
class EnvelopeParser {
 public:
  Result<const Envelope*> open(std::string_view line) { return open(SLUICE_TRY(parse(line))); }

  /// The two steps of `open`, for a caller that looks at the document in between.
  Result<json::Node> parse(std::string_view text);
  Result<const Envelope*> open(json::Node root);

  /// Fills in the topic, partition, offset, timestamp and headers, as far as they are given.
  Result<> read_details(const Envelope& envelope, InputRecord& record);

  /// The decoded Base64 member if there is one, or else the text member. A document is its text as
  /// written. A text that disagrees with the Base64 beside it is refused.
  Result<NullableBytes> bytes_of(const PayloadMembers& members, std::string_view name);

  /// Parses a text that holds only the headers.
  Result<> headers_of(std::string_view text, InputRecord& record);

  /// Stores `bytes`, and returns a view that lasts as long as the parser's other results.
  Bytes keep(std::string bytes) { return kept_.emplace_back(std::move(bytes)); }

 private:
  Result<> read_headers(json::Node list, InputRecord& record);
  Result<wire::RawHeader> read_header(json::Node object);
  Result<bool> shows(json::Node node, Bytes bytes);

  json::Parser parser_;
  json::Parser second_parser_;
  Envelope envelope_;
  std::deque<std::string> kept_;
};

/// Epoch milliseconds or ISO 8601.
Result<Timestamp> parse_timestamp(std::string_view text);

/// Nothing for -1, which is how clients say "any".
Result<std::optional<client::PartitionId>> parse_partition(std::string_view text);

Result<client::Offset> parse_offset(std::string_view text);

/// Parses one document of an input. The node ends with `parser`'s next call.
Result<json::Node> parse_input(std::string_view text, json::Parser& parser);

/// Refuses JSON text that has more than `allowed` escapes of half a character.
Result<> check_surrogates(std::string_view text, std::size_t allowed = 0);

}  // namespace sluice::exports
