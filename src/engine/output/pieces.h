#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/core/bytes.h"
#include "base/core/digits.h"
#include "engine/filter/target.h"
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

/// Whether the text is only the stored bytes, which are binary or did not fit their serde.
Result<bool> is_undecoded(record::Payload& payload);

/// If the decoded text is a JSON object or array within the limits, appends it on one line.
bool append_if_container(std::string& out, record::Payload& payload, std::string_view text);

/// Appends `[{"name":…,"value":…}]`. What is not UTF-8 also gets a member with its Base64.
void append_json_headers(std::string& out, std::span<const wire::RawHeader> headers);

/// Appends `,"NAMEBase64":"…"` if `bytes` are not UTF-8, so that text never loses them.
void append_base64_if_binary(std::string& out, std::string_view name, NullableBytes bytes);

/// Appends JSON that has no white space as a line, with the controls in its strings escaped.
void append_json_line(std::string& out, std::string_view json);

/// Appends a line of a table's own words, which is never cut.
void append_notice(Terminal screen, std::string& out, std::string_view notice);

/// Appends a cell that no spreadsheet runs. A null is no text at all, and an empty text is `""`.
void append_csv_cell(Terminal screen, std::string& out, std::optional<std::string_view> cell);
/// The same for a target's value, as `plain_text` gives it.
void append_csv_value(Terminal screen, std::string& out, filter::TargetValue value, bool is_time);
/// `form` with a heading of these columns, which is printed even when no row follows.
OutputFormat with_csv_heading(OutputFormat form, Terminal screen,
                              const std::vector<std::string>& names);

/// A form whose renderers are made from `arguments`.
template <typename Renderer>
OutputFormat form_of(const auto&... arguments) {
  return {.renderer = [=] { return std::make_unique<Renderer>(arguments...); }};
}

}  // namespace sluice::output
