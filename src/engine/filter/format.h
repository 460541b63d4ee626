#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/core/bytes.h"

namespace sluice::filter {

/// What a search found a key or value to be. A search cannot look into `Text` or those after it.
enum class PayloadFormat : std::uint8_t {
  /// Nothing to tell: it is null, empty, not searched, or text that was searched as text.
  Plain,
  Json,
  /// Not JSON, under a path.
  Text,
  /// Not JSON as a whole, under a path, though it seems to hold a match.
  BrokenJson,
  Framed,
  Gzip,
  Base64Gzip,
  Zstd,
  Lz4,
  Snappy,
  Zlib,
  Utf16,
  Java,
  AvroFile,
  Binary,
  /// The chosen serde could not read the bytes.
  Unfit,
  /// The chosen serde left some of the data out.
  Partial,
};

inline constexpr std::size_t formats = static_cast<std::size_t>(PayloadFormat::Partial) + 1;

/// As in the API, such as "broken-json".
std::string_view name_of(PayloadFormat format);
std::optional<PayloadFormat> format_named(std::string_view name);

/// Why a search cannot look into `format`, such as "likely compressed with gzip".
std::string_view reason_of(PayloadFormat format);

/// Whether `bytes` have the brackets of a JSON object or array at both ends. It reads two bytes.
inline bool is_bracketed(Bytes bytes) {
  return bytes.size() > 1 && ((bytes.front() == '{' && bytes.back() == '}') ||
                              (bytes.front() == '[' && bytes.back() == ']'));
}

/// The likely format of bytes that no serde has read, by their start: `Json`, `Text`, or one that
/// is binary.
PayloadFormat guess_format(Bytes bytes);

}  // namespace sluice::filter
