#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sluice/bytes.h"
#include "sluice/result.h"
#include "sluice/wire/api_key.h"
#include "sluice/wire/error_code.h"

// What the generated headers in "sluice/wire/messages/" have in common. A message is a plain struct
// that owns its contents, except for `records` fields, which are views.

namespace sluice::wire {

using Version = std::int16_t;

struct Versions {
  Version first = 0;
  Version last = -1;

  [[nodiscard]] constexpr bool contains(Version version) const {
    return first <= version && version <= last;
  }

  bool operator==(const Versions&) const = default;
};

/// Such as "Produce". Empty for an unknown key.
std::string_view name_of(ApiKey key);

/// The `first_flexible_version` of an API that has none.
inline constexpr Version never_flexible = 32767;

struct Uuid {
  std::array<char, 16> bytes{};

  /// The zero id, unless `from` is 16 bytes long.
  static Uuid of(Bytes from) {
    Uuid id;
    if (from.size() == id.bytes.size()) from.copy(id.bytes.data(), id.bytes.size());
    return id;
  }

  [[nodiscard]] Bytes view() const { return {bytes.data(), bytes.size()}; }
  [[nodiscard]] bool is_zero() const { return *this == Uuid(); }

  auto operator<=>(const Uuid&) const = default;
};

/// A tagged field that the definitions do not know. It is kept, so that it can be passed on.
struct UnknownTag {
  std::uint32_t tag = 0;
  std::string data;

  bool operator==(const UnknownTag&) const = default;
};

/// In rising order of tag.
using UnknownTags = std::vector<UnknownTag>;

struct MessageLayout;

template <typename T>
concept Message = std::same_as<decltype(T::layout), const MessageLayout>;

Result<> encode_message(const MessageLayout& layout, const void* message, Version version,
                        std::string& out);
Result<> decode_message(const MessageLayout& layout, Bytes bytes, Version version, void* message);

/// Appends a message's body. Fields that `version` lacks are left out, and a null that it does not
/// allow is written as empty. It fails for an unknown version or a string of more than 32,767
/// bytes.
template <Message T>
Result<> encode(const T& message, Version version, std::string& out) {
  return encode_message(T::layout, &message, version, out);
}

/// Replaces `message` with the body in `bytes`, which its `records` fields then point into. Fields
/// that `version` lacks get their defaults. Bytes after the body are ignored, as Kafka does.
template <Message T>
Result<> decode(Bytes bytes, Version version, T& message) {
  message = T();
  return decode_message(T::layout, bytes, version, &message);
}

}  // namespace sluice::wire
