#include "engine/produce/sorted_index.h"

#include <algorithm>
#include <cstring>

namespace sluice::produce {

Result<> SortedIndex::add(const Item& item) {
  held_.push_back(item);
  return held_.size() < run_size_ ? Result<>() : spill();
}

Result<> SortedIndex::spill() {
  if (held_.empty()) return {};
  std::ranges::sort(held_);
  std::string bytes(held_.size() * sizeof(Item), '\0');
  std::memcpy(bytes.data(), held_.data(), bytes.size());
  held_.clear();
  runs_.push_back({.position = spool_.size(), .end = spool_.size() + bytes.size()});
  return keep_(spool_, bytes);
}

Result<> SortedIndex::advance(std::size_t run) {
  SortedRun& source = runs_[run];
  if (source.given == source.ready.size()) {
    const std::size_t size =
        std::min<std::uint64_t>(128 * sizeof(Item), source.end - source.position);
    if (size == 0) return {};
    SLUICE_TRY(spool_.read(source.position, size, source.ready));
    source.position += size;
    source.given = 0;
  }
  Item item;
  std::memcpy(&item, &source.ready[source.given], sizeof(Item));
  source.given += sizeof(Item);
  heads_.emplace(item, run);
  return {};
}

Result<std::optional<SortedIndex::Item>> SortedIndex::next() {
  if (!std::exchange(merging_, true)) {
    SLUICE_TRY(spill());
    for (std::size_t run = 0; run < runs_.size(); ++run) SLUICE_TRY(advance(run));
  }
  if (heads_.empty()) return std::nullopt;
  const auto [item, run] = heads_.top();
  heads_.pop();
  SLUICE_TRY(advance(run));
  return item;
}

}  // namespace sluice::produce
