#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice::proxy {

/// The string under `claim` in a JWT. It checks no signature: that is for the broker.
std::optional<std::string> name_in_token(std::string_view token, const std::string& claim);

}  // namespace sluice::proxy
