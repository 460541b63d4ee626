#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "sluice/result.h"

namespace sluice::mask {

/// What stands for anything hidden. Its length tells nothing.
inline constexpr std::string_view redacted = "***";

/// What a mask does to the content that it covers.
struct Treatment {
  /// Ordered from the kind that shows most to the kind that shows least.
  enum class Kind { KeepLast, Hash, Redact, Remove };

  /// `with` is `redact`, `remove`, `hash` or `keep-last:N`. Only `hash` takes a key, and needs one.
  static Result<Treatment> parse(std::string_view with, const std::string& hash_key);

  /// A treatment that shows no more than this one or `other`. With a null `other`, this one.
  [[nodiscard]] const Treatment& with(const Treatment* other) const;

  /// The text that stands for the valid UTF-8 `text`. Empty for `Remove`.
  [[nodiscard]] std::string apply(std::string_view text) const;

  Kind kind = Kind::Redact;
  std::size_t kept = 0;
  std::string hash_key;
};

}  // namespace sluice::mask
