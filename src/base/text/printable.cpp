#include "base/text/printable.h"

#include <utf8proc.h>

#include <cstdint>
#include <limits>

#include "base/text/utf8.h"
#include "sluice/format.h"

namespace sluice::text {
namespace {

/// The letter of a control's two-character escape, or zero.
char escape_letter(char32_t code_point) {
  if (code_point == '\n') return 'n';
  if (code_point == '\r') return 'r';
  return code_point == '\t' ? 't' : '\0';
}

std::size_t width_of(char32_t code_point) {
  if (is_control(code_point)) return escape_letter(code_point) != 0 ? 2 : 6;
  return static_cast<std::size_t>(utf8proc_charwidth(static_cast<utf8proc_int32_t>(code_point)));
}

struct Extent {
  std::size_t bytes = 0;
  std::size_t columns = 0;
};

Extent measure(Bytes bytes, std::size_t max_columns) {
  Extent extent;
  while (extent.bytes < bytes.size()) {
    const CodePoint next = decode_utf8(bytes.substr(extent.bytes));
    const std::size_t width = width_of(next.value);
    if (width > max_columns - extent.columns) break;
    extent.bytes += next.size;
    extent.columns += width;
  }
  return extent;
}

}  // namespace

bool is_control(char32_t code_point) {
  const auto within = [code_point](char32_t first, char32_t last) {
    return code_point >= first && code_point <= last;
  };
  return code_point < 0x20 || within(0x7F, 0x9F) || code_point == 0x061C ||
         within(0x200E, 0x200F) || within(0x2028, 0x202E) || within(0x2066, 0x2069);
}

void append_printable(std::string& out, Bytes bytes) {
  std::size_t copied = 0;
  for (std::size_t at = 0; at < bytes.size();) {
    if (bytes[at] >= ' ' && bytes[at] <= '~') {
      ++at;
      continue;
    }
    const CodePoint next = decode_utf8(bytes.substr(at));
    if (!next.valid || is_control(next.value)) {
      out.append(bytes.substr(copied, at - copied));
      copied = at + next.size;
      if (!next.valid) {
        append_utf8(out, replacement_character);
      } else if (const char letter = escape_letter(next.value); letter != 0) {
        out.append({'\\', letter});
      } else {
        out += formatted("\\u{:04x}", std::uint32_t{next.value});
      }
    }
    at += next.size;
  }
  out.append(bytes.substr(copied));
}

std::size_t display_width(Bytes bytes) {
  return measure(bytes, std::numeric_limits<std::size_t>::max()).columns;
}

Bytes fit_width(Bytes bytes, std::size_t columns) {
  return bytes.substr(0, measure(bytes, columns).bytes);
}

}  // namespace sluice::text
