#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "kafka/client/source.h"

namespace sluice::scan {

/// A set of one partition's offsets. It takes two to four bytes for each, or a bit for each offset
/// where they are close together. Once it is sealed, any thread may read it.
class OffsetSet {
 public:
  /// Gives the bytes that the set has grown by.
  std::size_t add(client::Offset offset);
  void seal();

  [[nodiscard]] bool contains(client::Offset offset) const;

 private:
  /// The offsets that differ only in their last 16 bits: a list of those, or a bit for each.
  struct Block {
    std::vector<std::uint16_t> listed;
    std::vector<bool> bits;
  };

  std::map<client::Offset, Block> blocks_;
};

}  // namespace sluice::scan
