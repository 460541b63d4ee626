#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string>

namespace sluice {

inline void append_integer(std::string& out, std::int64_t number) {
  std::array<char, 20> digits{};
  out.append(digits.data(),
             std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

}  // namespace sluice
