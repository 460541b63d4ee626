#pragma once

#include <condition_variable>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "base/core/bytes.h"

namespace sluice::client::direct {

/// Lends buffers for fetch responses, and so bounds the bytes that are in flight or waiting to be
/// scanned. Any thread may call it, and loans keep it alive.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
 public:
  explicit BufferPool(std::size_t budget) : budget_(budget) {}

  /// Waits until the budget has room for `size` bytes, or nothing is lent. The buffer comes back
  /// when its last copy is dropped. Null once the pool is closed.
  std::shared_ptr<Buffer> borrow(std::size_t size);

  /// Counts, once, that a buffer has grown past the size that it was lent for.
  void recount(const Buffer& buffer, std::size_t growth);

  /// Raises the budget, if it is below `budget`.
  void allow(std::size_t budget);

  void close();

 private:
  void take_back(std::unique_ptr<Buffer> buffer, std::size_t size);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t budget_;
  std::size_t lent_ = 0;
  /// What `recount` has added to `lent_`.
  std::map<const Buffer*, std::size_t> growth_;
  std::vector<std::unique_ptr<Buffer>> spare_;
  bool closed_ = false;
};

}  // namespace sluice::client::direct
