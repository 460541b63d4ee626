#include "engine/output/pieces.h"

#include "base/core/base64.h"
#include "base/json/write.h"
#include "base/text/printable.h"
#include "base/text/utf8.h"
#include "engine/filter/format.h"
#include "engine/output/line.h"

namespace sluice::output {

char take_escape(std::string_view& rest) {
  constexpr std::string_view names = "nrt0\\";
  constexpr std::string_view values("\n\r\t\0\\", 5);
  if (rest.empty()) return '\\';
  if (const auto at = names.find(rest.front()); at != std::string_view::npos) {
    rest.remove_prefix(1);
    return values[at];
  }
  const std::string_view digits = rest.substr(1, 2);
  unsigned char byte = 0;
  const auto [end, error] =
      std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), byte, 16);
  if (rest.front() != 'x' || error != std::errc()) return '\\';
  rest = std::string_view(end, std::to_address(rest.end()));
  return static_cast<char>(byte);
}

void append_for(Terminal screen, std::string& out, Bytes bytes) {
  if (screen.terminal) {
    text::append_printable(out, bytes);
  } else {
    out += bytes;
  }
}

Result<bool> is_undecoded(record::Payload& payload) {
  const record::DecodedText& decoded = *SLUICE_TRY(payload.decode());
  if (!payload.bytes() || decoded.serde != serde::string_serde()->name()) return false;
  const filter::PayloadFormat format = filter::guess_format(*payload.bytes());
  // Where documents are expected, one that is stored as JSON text reads as well as any.
  if (decoded.fell_back)
    return format != filter::PayloadFormat::Json || !payload.traits().documents;
  return format >= filter::PayloadFormat::Framed;
}

bool append_if_container(std::string& out, record::Payload& payload, std::string_view text) {
  const auto root =
      json::starts_like_container(text) ? payload.json().value_or(std::nullopt) : std::nullopt;
  if (root) json::append_embedded(out, *root);
  return root.has_value();
}

void append_json_headers(std::string& out, std::span<const wire::RawHeader> headers) {
  out += '[';
  for (const wire::RawHeader& header : headers) {
    out += &header == headers.data() ? R"({"name":)" : R"(,{"name":)";
    json::append_string(out, header.name);
    out += R"(,"value":)";
    if (header.value) {
      json::append_string(out, *header.value);
    } else {
      out += "null";
    }
    append_base64_if_binary(out, "name", header.name);
    append_base64_if_binary(out, "value", header.value);
    out += '}';
  }
  out += ']';
}

void append_base64_if_binary(std::string& out, std::string_view name, NullableBytes bytes) {
  if (!bytes || text::is_utf8(*bytes)) return;
  out.append(",\"").append(name).append(R"(Base64":")").append(base64_encode(*bytes)) += '"';
}

void append_json_line(std::string& out, std::string_view json) {
  text::append_printable(out, json);
  out += '\n';
}

void append_notice(Terminal screen, std::string& out, std::string_view notice) {
  screen.width = 0;
  ScreenLine line(screen, out);
  line.add(notice, Ink::Warning);
  line.end();
}

}  // namespace sluice::output
