#include "engine/aggregate/field_counts.h"

#include <algorithm>
#include <functional>

namespace sluice::aggregate {

std::uint64_t surplus(std::vector<std::uint64_t>& counts, std::size_t room) {
  if (counts.size() <= room) return 0;
  const auto first_out = counts.begin() + static_cast<std::ptrdiff_t>(room);
  std::ranges::nth_element(counts, first_out, std::greater());
  return *first_out;
}

}  // namespace sluice::aggregate
