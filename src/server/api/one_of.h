#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/strings.h"
#include "base/json/members.h"

namespace sluice::server {

/// The enumerator at the place in `names` of the member's text.
template <typename Enum>
std::optional<Enum> one_of(json::Members& members, std::string_view name,
                           const std::vector<std::string>& names) {
  return members.parsed(name, [&](const std::string& text) -> Result<Enum> {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) return fail(Fault::Invalid, "expected one of {}", join(names, ", "));
    return static_cast<Enum>(found - names.begin());
  });
}

}  // namespace sluice::server
