#pragma once

#include <compare>
#include <cstddef>

namespace sluice::text {

/// The bytes of a text from `begin` up to, but without, `end`.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  auto operator<=>(const Span&) const = default;
};

}  // namespace sluice::text
