#pragma once

#include <format>
#include <string>
#include <string_view>

namespace sluice {

std::string format_erased(std::string_view format, std::format_args args);

/// `std::format`, compiled once. Each file that calls the standard one takes seconds more to build.
template <typename... Args>
[[nodiscard]] std::string formatted(std::format_string<Args...> format, Args&&... args) {
  return format_erased(format.get(), std::make_format_args(args...));
}

}  // namespace sluice
