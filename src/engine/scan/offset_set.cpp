#include "engine/scan/offset_set.h"

#include <algorithm>

namespace sluice::scan {
namespace {

constexpr client::Offset block_offsets = 1 << 16;
/// A list this long takes as much as the bits.
constexpr std::size_t most_listed = block_offsets / 16;

}  // namespace

std::size_t OffsetSet::add(client::Offset offset) {
  constexpr std::size_t empty_block_bytes = 2 * sizeof(Block);
  const auto [found, added] = blocks_.try_emplace(offset / block_offsets);
  auto& [listed, bits] = found->second;
  const auto low = static_cast<std::uint16_t>(offset);
  if (listed.size() == most_listed) {
    bits.resize(block_offsets);
    for (const std::uint16_t each : std::exchange(listed, {})) bits[each] = true;
  }
  if (!bits.empty()) {
    bits[low] = true;
    return 0;
  }
  const std::size_t before = listed.capacity();
  listed.push_back(low);
  return (added ? empty_block_bytes : 0) + (listed.capacity() - before) * sizeof low;
}

void OffsetSet::seal() {
  for (auto& [high, block] : blocks_) std::ranges::sort(block.listed);
}

bool OffsetSet::contains(client::Offset offset) const {
  const auto found = blocks_.find(offset / block_offsets);
  if (found == blocks_.end()) return false;
  const auto& [listed, bits] = found->second;
  const auto low = static_cast<std::uint16_t>(offset);
  return bits.empty() ? std::ranges::binary_search(listed, low) : bits[low];
}

}  // namespace sluice::scan
