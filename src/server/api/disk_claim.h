#pragma once

#include <atomic>
#include <cstdint>

namespace sluice::server {

/// One request's share of the bytes that all requests keep on disk. Its destructor frees it.
class DiskClaim {
 public:
  /// `total` is shared by all claims, on any threads, and outlives them.
  explicit DiskClaim(std::atomic<std::uint64_t>& total) : total_(total) {}
  DiskClaim(const DiskClaim&) = delete;
  DiskClaim& operator=(const DiskClaim&) = delete;
  ~DiskClaim() { total_ -= own_; }

  [[nodiscard]] std::uint64_t size() const { return own_; }

  /// False, and takes nothing, if the total would pass `most`.
  [[nodiscard]] bool grow(std::uint64_t bytes, std::uint64_t most) {
    std::uint64_t before = total_;
    while (before + bytes <= most) {
      if (!total_.compare_exchange_weak(before, before + bytes)) continue;
      own_ += bytes;
      return true;
    }
    return false;
  }

 private:
  std::atomic<std::uint64_t>& total_;
  std::uint64_t own_ = 0;
};

}  // namespace sluice::server
