#include "engine/produce/export.h"

#include "base/core/base64.h"
#include "base/core/digits.h"
#include "base/core/strings.h"
#include "base/json/write.h"
#include "base/text/utf8.h"

namespace sluice::produce {
namespace {

constexpr int format = 1;

void append_number(std::string& out, std::optional<std::int64_t> number) {
  if (number) {
    append_integer(out, *number);
  } else {
    out += "null";
  }
}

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
  if (number == format) return {};
  if (number > format) {
    return fail(Fault::Unsupported,
                "this export has format {}, and this release reads format {}: use a later Sluice",
                *number, format);
  }
  return fail(Fault::Invalid, "format: expected the number {}", format);
}

Result<InputPayload> read_content(EnvelopeParser& parser, const PayloadMembers& carrier,
                                  std::string_view name) {
  if (carrier.text.has_value() == carrier.base64.has_value())
    return fail(Fault::Invalid, "an export has either {0} or {0}Base64", name);
  const json::Kind kind = carrier.text ? carrier.text->kind() : json::Kind::String;
  if (kind != json::Kind::String && kind != json::Kind::Null)
    return fail(Fault::Invalid, "{}: expected a string or null", name);
  return InputPayload{.bytes = SLUICE_TRY(parser.bytes_of(carrier, name)), .exact = true};
}

}  // namespace

void append_export(std::string& out, std::string_view topic, std::optional<client::Offset> offset,
                   const client::Outgoing& record) {
  append_number(out += R"({"format":)", format);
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

Result<> read_export(EnvelopeParser& parser, const Envelope& envelope, InputRecord& draft) {
  SLUICE_TRY(check_format(envelope.format));
  if (!envelope.strangers.empty())
    return fail(Fault::Invalid, "an export has no member {}", envelope.strangers.front());
  draft.key = SLUICE_TRY(read_content(parser, envelope.key, "key"));
  draft.value = SLUICE_TRY(read_content(parser, envelope.value, "value"));
  draft.exported = true;
  return parser.read_details(envelope, draft);
}

}  // namespace sluice::produce
