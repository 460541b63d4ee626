#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"

namespace sluice {

inline constexpr std::size_t uuid_size = 16;

/// 32 hex digits, grouped as 8-4-4-4-12.
using UuidText = std::array<char, 2 * uuid_size + 4>;

/// The first `uuid_size` of `bytes`, in lower case.
UuidText spell_uuid(Bytes bytes);

/// The bytes of a UUID that is written as `UuidText`, in either case.
std::optional<std::string> parse_uuid(std::string_view text);

}  // namespace sluice
