#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/core/bytes.h"
#include "engine/filter/matcher.h"

namespace sluice::filter {

/// Tells which records of one batch the prefilter lets through. It searches just ahead of the
/// caller's walk, which then finds the bytes in the CPU's cache. It borrows the matcher and batch.
class Candidates {
 public:
  Candidates(const Matcher& matcher, Bytes records)
      : matcher_(matcher),
        walked_(std::to_address(records.begin())),
        end_(walked_ + records.size()),
        clear_(walked_) {}

  /// Whether the batch's next record, which ends with `headers`, could match. Every record has to
  /// be shown, in order.
  bool include(Bytes headers) {
    const char* const record_end = headers.data() + headers.size();
    const char* const start = std::exchange(walked_, record_end);
    if (record_end <= clear_) return false;
    if (!std::exchange(found_, false)) {
      const char* const stop =
          std::max(record_end, start + std::min<std::ptrdiff_t>(stretch, end_ - start));
      clear_ = matcher_.next_candidate(start, stop);
      found_ = clear_ >= record_end && clear_ < stop;
    }
    return record_end > clear_;
  }

 private:
  static constexpr std::ptrdiff_t stretch = 24 * kib;

  const Matcher& matcher_;
  const char* walked_;
  const char* const end_;
  /// Records that end at or before this cannot match.
  const char* clear_;
  /// The search stopped at `clear_` for a candidate, and not for the end of its stretch.
  bool found_ = false;
};

/// Turns the prefilter off for a while when it rules out too few records to pay. For one thread.
class PrefilterTrial {
 public:
  [[nodiscard]] bool resting() const { return resting_ != 0; }

  /// After each batch: whether the prefilter ran, and how many of the records it left to be tested.
  void weigh(bool ran, std::uint64_t scanned, std::uint64_t tested) {
    if (!ran) {
      resting_ -= std::min(resting_, scanned);
      return;
    }
    scanned_ += scanned;
    tested_ += tested;
    if (scanned_ < length) return;
    const bool paid = tested_ <= scanned_ / 2;
    if (!paid) resting_ = rest_;
    rest_ = paid ? shortest_rest : std::min(2 * rest_, longest_rest);
    scanned_ = tested_ = 0;
  }

 private:
  static constexpr std::uint64_t length = 512;
  static constexpr std::uint64_t shortest_rest = 64 * length;
  static constexpr std::uint64_t longest_rest = 16 * shortest_rest;

  std::uint64_t rest_ = shortest_rest;
  std::uint64_t scanned_ = 0;
  std::uint64_t tested_ = 0;
  std::uint64_t resting_ = 0;
};

}  // namespace sluice::filter
