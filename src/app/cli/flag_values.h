#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/query/option_types.h"
#include "sluice/result.h"

namespace sluice::cli {

/// Parses a flag's value, if it was given, and names the flag in a refusal.
template <typename Parse>
auto parse_flag(std::string_view name, const std::optional<std::string>& text, const Parse& parse)
    -> Result<std::optional<typename decltype(parse(*text))::value_type>> {
  if (!text) return std::nullopt;
  auto value = parse(*text);
  if (!value) return fail(value.error().within(name));
  return *std::move(value);
}

using query::parse_whole;
inline constexpr auto parse_count = parse_whole<std::uint64_t, 1>;

}  // namespace sluice::cli
