#include "formats/export/export.h"

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "base/json/write.h"
#include "base/text/utf8.h"

namespace sluice::exports {
namespace {

constexpr int format_version = 1;

void append_member(std::string& out, std::string_view name, NullableBytes bytes) {
  out.append("\"").append(name);
  if (!bytes) {
    out += R"(":null)";
  } else if (text::is_utf8(*bytes)) {
    json::append_string(out += R"(":)", *bytes);
  } else {
    out.append(R"(Base64":")").append(base64_encode(*bytes)) += '"';
  }
}

Result<> check_format(const JsonMember& member) {
  if (!member) {
    return fail(Fault::Invalid,
                R"(this is not an export, as it has no "format": read --output export writes one)");
  }
  const auto number =
      member->kind() == json::Kind::Number ? parse_integer<int>(member->text()) : std::nullopt;
  if (number == format_version) return {};
  if (number > format_version) {
    return fail(Fault::Unsupported,
                "this export has format {}, and this release reads format {}: use a later Sluice",
                *number, format_version);
  }
  return fail(Fault::Invalid, "format: expected the number {}", format_version);
}

Result<InputPayload> read_payload(EnvelopeParser& parser, const PayloadMembers& members,
                                  std::string_view name) {
  if (members.text.has_value() == members.base64.has_value())
    return fail(Fault::Invalid, "an export has either {0} or {0}Base64", name);
  const json::Kind kind = members.text ? members.text->kind() : json::Kind::String;
  if (kind != json::Kind::String && kind != json::Kind::Null)
    return fail(Fault::Invalid, "{}: expected a string or null", name);
  return InputPayload{.bytes = SLUICE_TRY(parser.bytes_of(members, name)), .exact = true};
}

}  // namespace

void append_export(std::string& out, std::string_view topic, std::optional<client::Offset> offset,
                   const client::Outgoing& record) {
  append_number(out += R"({"format":)", format_version);
  json::append_string(out += R"(,"topic":)", topic);
  append_number(out += R"(,"partition":)", record.partition);
  append_number(out += R"(,"offset":)", offset);
  append_number(out += R"(,"timestamp":)", record.timestamp);
  append_member(out += ',', "key", record.key);
  append_member(out += ',', "value", record.value);
  out += R"(,"headers":[)";
  for (const wire::RawHeader& header : record.headers) {
    append_member(out += &header == record.headers.data() ? "{" : ",{", "name", header.name);
    append_member(out += ',', "value", header.value);
    out += '}';
  }
  out += "]}\n";
}

Result<> read_export(EnvelopeParser& parser, const Envelope& envelope, InputRecord& record) {
  SLUICE_TRY(check_format(envelope.format));
  if (!envelope.unknown_members.empty())
    return fail(Fault::Invalid, "an export has no member {}", envelope.unknown_members.front());
  record.key = SLUICE_TRY(read_payload(parser, envelope.key, "key"));
  record.value = SLUICE_TRY(read_payload(parser, envelope.value, "value"));
  record.exported = true;
  return parser.read_details(envelope, record);
}

}  // namespace sluice::exports
