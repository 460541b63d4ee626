#include "engine/produce/spool_feed.h"

#include <algorithm>

namespace sluice::produce {

Result<Bytes> SpoolFeed::next(const Tick& tick) {
  SLUICE_TRY(tick());
  for (; index_ < stretches_.size(); ++index_, given_ = 0) {
    const auto [position, size] = stretches_[index_];
    if (given_ == size) continue;
    SLUICE_TRY(spool_.read(position + given_, std::min<std::uint64_t>(piece_size, size - given_),
                           buffer_));
    given_ += buffer_.size();
    return buffer_;
  }
  return Bytes();
}

}  // namespace sluice::produce
