#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/core/bytes.h"
#include "base/core/digits.h"
#include "engine/output/form.h"
#include "engine/record/record.h"

// What several forms of output have in common.

namespace sluice::output {

/// The size in bytes, or -1 for a null.
inline std::int64_t size_of(NullableBytes bytes) { return bytes ? std::ssize(*bytes) : -1; }

/// Takes the escape that follows a backslash, as kcat does. A backslash that starts no escape
/// stands for itself.
char take_escape(std::string_view& rest);

/// Appends a record's bytes: as they are, but made printable on a terminal.
void append_for(Terminal screen, std::string& out, Bytes bytes);

/// Whether the text is the stored bytes with U+FFFD in place of those that are not UTF-8.
inline bool is_repaired(NullableBytes bytes, const record::DecodedText& decoded) {
  return bytes && decoded.text->data() != bytes->data() &&
         decoded.serde == serde::string_serde()->name() && decoded.text != bytes;
}

/// If the decoded text is a JSON object or array within the limits, appends it on one line.
bool append_if_container(std::string& out, record::Payload& payload, std::string_view text);

/// Appends `[{"name":…,"value":…}]`. What is not UTF-8 also gets a member with its Base64.
void append_json_headers(std::string& out, std::span<const wire::RawHeader> headers);

/// Appends `,"NAMEBase64":"…"` if `bytes` are not UTF-8, so that text never loses them.
void append_base64_if_binary(std::string& out, std::string_view name, NullableBytes bytes);

/// A form whose renderers are made from `arguments`.
template <typename Renderer>
OutputFormat form_of(const auto&... arguments) {
  return {.renderer = [=] { return std::make_unique<Renderer>(arguments...); }};
}

}  // namespace sluice::output
