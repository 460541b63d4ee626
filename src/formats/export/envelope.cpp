#include "formats/export/envelope.h"

#include <algorithm>
#include <limits>
#include <span>

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "base/json/grammar.h"
#include "base/text/utf8.h"
#include "formats/schema/document.h"

namespace sluice::exports {
namespace {

using json::Kind;

/// Where a member belongs. Null for one that says nothing about what to send, and nothing for an
/// unknown name.
std::optional<JsonMember*> slot_for(std::string_view name, Envelope& envelope) {
  if (name == "format") return &envelope.format;
  if (name == "topic") return &envelope.topic;
  if (name == "partition") return &envelope.partition;
  if (name == "offset") return &envelope.offset;
  if (name == "timestamp" || name == "ts") return &envelope.timestamp;
  if (name == "headers") return &envelope.headers;
  if (name == "notes") return &envelope.notes;
  if (name == "masked") return &envelope.masked;
  if (name == "tstype" || name == "broker") return nullptr;
  for (const std::string_view side : {"key", "value", "payload"}) {
    if (!name.starts_with(side)) continue;
    PayloadMembers& members = side == "key" ? envelope.key : envelope.value;
    const std::string_view rest = name.substr(side.size());
    if (rest.empty()) return &members.text;
    if (rest == "Base64") return &members.base64;
    if (rest == "Serde") return &members.serde;
    if (rest == "Size") return &members.size;
    if (rest == "SchemaId") return &members.schema;
    if (rest == "_schema_id") return &members.kcat_schema;
    if (rest == "_error") return &members.kcat_error;
  }
  return std::nullopt;
}

bool is_given(const JsonMember& member) { return member && member->kind() != Kind::Null; }

NullableBytes text_or_null(json::Node node) {
  return node.kind() == Kind::Null ? NullableBytes() : node.text();
}

std::unexpected<Error> bad_headers() {
  return fail(Fault::Invalid, R"(headers: expected a list such as [{{"name":"a","value":"b"}}])");
}

Result<std::int64_t> parse_position(std::string_view text, std::string_view name,
                                    std::int64_t most) {
  const auto number = parse_integer<std::int64_t>(trim(text));
  if (number && *number >= 0 && *number <= most) return *number;
  return fail(Fault::Invalid, "{}: expected a whole number from 0 to {}", name, most);
}

std::size_t count_lone_surrogates(std::string_view text) {
  std::size_t count = 0;
  for (auto at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    text.remove_prefix(at + 1);
    if (json::is_surrogate(json::take_escape(text).value_or(0))) ++count;
  }
  return count;
}

/// Whether two documents differ only in white space and in how their strings are escaped.
bool are_alike(json::Node left, json::Node right) {
  const auto tokens = [](json::Node node) {
    return std::span(node.token(), node.token()->extent());
  };
  return std::ranges::equal(tokens(left), tokens(right), [](const auto& one, const auto& other) {
    const json::Node node(&one);
    return one.shape == other.shape &&
           (node.is_container() || node.text() == json::Node(&other).text());
  });
}

}  // namespace

Result<Timestamp> parse_timestamp(std::string_view text) {
  text = trim(text);
  if (const auto number = parse_integer<Timestamp>(text)) return *number;
  const bool relative = text == "now" || text.starts_with('-');
  if (const auto time = parse_time(text, 0); time && !relative) return *time;
  return fail(Fault::Invalid, "timestamp: expected epoch milliseconds or ISO 8601");
}

Result<std::optional<client::PartitionId>> parse_partition(std::string_view text) {
  if (trim(text) == "-1") return std::nullopt;
  return static_cast<client::PartitionId>(SLUICE_TRY(
      parse_position(text, "partition", std::numeric_limits<client::PartitionId>::max())));
}

Result<client::Offset> parse_offset(std::string_view text) {
  return parse_position(text, "offset", client::no_end / 2);
}

Result<json::Node> parse_input(std::string_view text, json::Parser& parser) {
  auto root = schema::parse_document(text, parser);
  if (root || root.error().fault != Fault::Invalid) return root;
  // The parser's line and column count from the document's start, not the input's, so drop them.
  return fail(Fault::Invalid, "this is not valid JSON: {}", root.error().field(ErrorField::Cause));
}

Result<> check_surrogates(std::string_view text, std::size_t allowed) {
  if (count_lone_surrogates(text) <= allowed) return {};
  return fail(Fault::Invalid, "a \\u escape is a lone surrogate, which UTF-8 cannot hold");
}

Result<json::Node> EnvelopeParser::parse(std::string_view text) {
  kept_.clear();
  return parse_input(text, parser_);
}

Result<const Envelope*> EnvelopeParser::open(json::Node root) {
  envelope_ = {};
  if (root.kind() != Kind::Object) return fail(Fault::Invalid, "this is not a JSON object");
  const std::string_view line = root.text();
  // A document is passed on as it is written, so its escapes come to no harm here.
  const bool has_surrogates = count_lone_surrogates(line) > 0;
  std::size_t in_documents = 0;
  for (const json::Node member : root.children()) {
    const std::string_view name = member.name().text();
    if (has_surrogates && member.is_container() && name != "headers")
      in_documents += count_lone_surrogates(member.text());
    const auto slot = slot_for(name, envelope_);
    if (!slot) envelope_.unknown_members.push_back(name);
    if (!slot || *slot == nullptr) continue;
    if (**slot) return fail(Fault::Invalid, "{} repeats an earlier member", name);
    **slot = member;
  }
  if (has_surrogates) SLUICE_TRY(check_surrogates(line, in_documents));
  return &envelope_;
}

Result<> EnvelopeParser::read_details(const Envelope& envelope, InputRecord& record) {
  if (is_given(envelope.topic)) record.topic = envelope.topic->text();
  if (is_given(envelope.partition))
    record.partition = SLUICE_TRY(parse_partition(envelope.partition->text()));
  if (is_given(envelope.offset)) record.offset = SLUICE_TRY(parse_offset(envelope.offset->text()));
  if (is_given(envelope.timestamp))
    record.timestamp = SLUICE_TRY(parse_timestamp(envelope.timestamp->text()));
  record.masked = is_given(envelope.masked) && envelope.masked->text() != "false";
  return is_given(envelope.headers) ? read_headers(*envelope.headers, record) : Result<>();
}

Result<NullableBytes> EnvelopeParser::bytes_of(const PayloadMembers& members,
                                               std::string_view name) {
  if (!members.base64) return members.text.and_then(text_or_null);
  auto bytes =
      members.base64->kind() == Kind::String ? base64_decode(members.base64->text()) : std::nullopt;
  if (!bytes) return fail(Fault::Invalid, "{}Base64 is not Base64", name);
  if (members.text && !SLUICE_TRY(shows(*members.text, *bytes))) {
    return fail(Fault::Invalid, "{0} and {0}Base64 disagree: remove the one that is not meant",
                name);
  }
  return keep(*std::move(bytes));
}

/// Whether `node` is what a read prints for `bytes`.
Result<bool> EnvelopeParser::shows(json::Node node, Bytes bytes) {
  std::string scratch;
  const std::string_view repaired = text::as_utf8(bytes, scratch);
  if (!node.is_container()) return text_or_null(node) == repaired;
  const auto document = SLUICE_TRY(second_parser_.parse(repaired));
  return document && are_alike(node, *document);
}

Result<> EnvelopeParser::headers_of(std::string_view text, InputRecord& record) {
  kept_.clear();
  const auto root = SLUICE_TRY(parser_.parse(text));
  SLUICE_TRY(check_surrogates(text));
  return root ? read_headers(*root, record) : bad_headers();
}

Result<> EnvelopeParser::read_headers(json::Node list, InputRecord& record) {
  if (!list.is_container()) return bad_headers();
  // kcat writes names and values by turns.
  NullableBytes name;
  for (const json::Node item : list.children()) {
    if (list.kind() == Kind::Object) name = item.name().text();
    if (name) {
      record.headers.push_back({*std::exchange(name, std::nullopt), text_or_null(item)});
    } else if (item.kind() == Kind::String) {
      name = item.text();
    } else {
      record.headers.push_back(SLUICE_TRY(read_header(item)));
    }
  }
  return name ? bad_headers() : Result<>();
}

Result<wire::RawHeader> EnvelopeParser::read_header(json::Node object) {
  if (object.kind() != Kind::Object) return bad_headers();
  PayloadMembers name;
  PayloadMembers value;
  for (const json::Node member : object.children()) {
    const std::string_view label = member.name().text();
    JsonMember* const slot = label == "name" || label == "key" ? &name.text
                             : label == "value"                ? &value.text
                             : label == "nameBase64"           ? &name.base64
                             : label == "valueBase64"          ? &value.base64
                                                               : nullptr;
    if (slot == nullptr || *slot) return bad_headers();
    *slot = member;
  }
  const NullableBytes name_bytes = SLUICE_TRY(bytes_of(name, "a header's name"));
  if (!name_bytes || !value.present()) return bad_headers();
  return wire::RawHeader{*name_bytes, SLUICE_TRY(bytes_of(value, "a header's value"))};
}

}  // namespace sluice::exports
