#include "base/core/bytes.h"

namespace sluice {

void Buffer::reserve(std::size_t size, std::size_t keep) {
  if (data_ && size <= capacity_) return;
  if (keep == 0) data_.reset();
  auto grown = std::make_unique_for_overwrite<char[]>(size + buffer_padding);
  if (keep > 0) std::memcpy(grown.get(), data_.get(), keep);
  std::memset(grown.get() + size, 0, buffer_padding);
  data_ = std::move(grown);
  capacity_ = size;
}

}  // namespace sluice
