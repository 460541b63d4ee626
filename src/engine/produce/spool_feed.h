#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/produce/feed.h"
#include "engine/spill/spool.h"

namespace sluice::produce {

/// A feed that gives stretches of a spool, one after another.
class SpoolFeed final : public Feed {
 public:
  struct Stretch {
    std::uint64_t position = 0;
    std::uint64_t size = 0;
  };

  /// `spool` has to outlive the feed.
  SpoolFeed(const spill::Spool& spool, std::vector<Stretch> stretches,
            std::size_t longest = usual_longest_line)
      : spool_(spool), stretches_(std::move(stretches)), longest_line_(longest) {}

  Result<Bytes> next(const Tick& tick) override {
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
  [[nodiscard]] bool rewinds() const override { return true; }
  void rewind() override { index_ = 0; }
  [[nodiscard]] std::size_t longest_line() const override { return longest_line_; }

 private:
  const spill::Spool& spool_;
  std::vector<Stretch> stretches_;
  std::size_t longest_line_;
  /// The next stretch, and how much of it has been given.
  std::size_t index_ = 0;
  std::uint64_t given_ = 0;
  std::string buffer_;
};

}  // namespace sluice::produce
