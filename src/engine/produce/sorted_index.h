#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "engine/spill/spool.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Sorts any number of small entries, by an external merge sort. Not thread-safe.
class SortedIndex {
 public:
  /// Ordered by its members, from the first on.
  struct Item {
    std::int64_t major = 0;
    std::int64_t minor = 0;
    std::uint64_t position = 0;
    std::int64_t extra = 0;

    auto operator<=>(const Item&) const = default;
  };

  /// `keep` has to outlive the index, which holds `run_size` items in memory.
  explicit SortedIndex(const spill::SpoolWriter& keep, std::size_t run_size = 65'536)
      : keep_(keep), run_size_(run_size) {}

  Result<> add(const Item& item);

  /// The least item that is left, or nothing. Nothing may be added after the first call.
  Result<std::optional<Item>> next();

 private:
  /// Sorted items in the spool, of which a few have been read.
  struct SortedRun {
    std::uint64_t position = 0;
    std::uint64_t end = 0;
    std::string ready;
    std::size_t given = 0;
  };
  using Head = std::pair<Item, std::size_t>;

  Result<> spill();
  Result<> advance(std::size_t run);

  const spill::SpoolWriter& keep_;
  std::size_t run_size_;
  std::vector<Item> held_;
  spill::Spool spool_;
  std::vector<SortedRun> runs_;
  bool merging_ = false;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads_;
};

}  // namespace sluice::produce
