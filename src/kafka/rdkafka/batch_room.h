#pragma once

#include <cstddef>

#include "base/core/memory_pool.h"
#include "sluice/result.h"

namespace sluice::client::rdkafka {

/// How large a response, or a decompressed zstd batch, librdkafka may take.
///
/// librdkafka allocates for those on its own threads, where nothing can make it wait. So a read
/// that shares the process starts with little room. When a batch does not fit, it borrows for the
/// largest that there can be, and opens a new client.
class BatchRoom {
 public:
  explicit BatchRoom(bool shared) : narrow_(shared) {}

  /// For `receive.message.max.bytes`.
  [[nodiscard]] std::size_t limit() const;

  [[nodiscard]] bool is_narrow() const { return narrow_; }
  [[nodiscard]] bool is_wanted() const { return wanted_; }
  /// Notes that a batch did not fit. False when there is no more room to be had.
  bool want_more() { return wanted_ = narrow_; }
  /// Borrows, if the memory is free within a moment.
  bool widen();

  [[nodiscard]] bool borrows() const { return loan_.size() > 0; }
  /// Returns the loan. The client that had the room must be gone.
  void give_back();

  /// The failure of a batch that did not decompress, with the memory limit if that may be why.
  [[nodiscard]] Error explain(Error error) const;

 private:
  bool narrow_;
  bool wanted_ = false;
  MemoryPool::Loan loan_;
};

}  // namespace sluice::client::rdkafka
