#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <utility>

#include "sluice/result.h"

namespace sluice {

/// A memory budget that threads borrow from and wait for. It only counts, and allocates nothing.
/// Any thread may call it, and it has to outlive its loans.
///
/// To rule out deadlock, a thread gives its loan back before it waits for another of the same pool.
class MemoryPool {
 public:
  /// Borrowed bytes, which go back to the pool when it is destroyed.
  class Loan {
   public:
    Loan() = default;
    Loan(Loan&& other) noexcept : pool_(other.pool_), size_(std::exchange(other.size_, 0)) {}
    Loan& operator=(Loan&& other) noexcept;
    ~Loan() { shrink_to(0); }

    [[nodiscard]] std::size_t size() const { return size_; }
    void shrink_to(std::size_t size);

   private:
    friend class MemoryPool;
    Loan(MemoryPool& pool, std::size_t size) : pool_(&pool), size_(size) {}

    MemoryPool* pool_ = nullptr;
    std::size_t size_ = 0;
  };

  /// Asked every few milliseconds of a wait. A failure ends the wait.
  using Patience = std::function<Result<>()>;

  explicit MemoryPool(std::size_t size) : size_(size) {}

  /// Waits until `size` bytes are free and those who came earlier have had theirs. More than the
  /// pool holds is lent once nothing else is.
  Result<Loan> borrow(std::size_t size, const Patience& patience);

  /// Up to `size` bytes, and at most half of what is free, with no wait.
  Loan borrow_spare(std::size_t size);

  void resize(std::size_t size);

  [[nodiscard]] std::size_t lent() const;
  [[nodiscard]] std::size_t waiting() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t size_;
  std::size_t lent_ = 0;
  /// What each waiting thread asks for, oldest first.
  std::list<std::size_t> queue_;
};

/// What all reads and proxied connections of the process share, for batches that are larger than
/// their own buffers. Fetching may wait for filtering, and neither waits for the other pools.
struct LargeBatchMemory {
  /// The one instance for the whole process. It starts at `usual_size`.
  static LargeBatchMemory& shared();

  /// 1 GiB, or a third of `memory_cap` if that is less.
  static std::size_t usual_size();

  /// Half goes to `unpacked`, and a quarter each to the others.
  void resize(std::size_t size);

  /// For responses as they come from a broker. A loan lasts until its records are delivered.
  MemoryPool fetched{0};
  /// For decompressed batches and their rewritten copies. A loan never waits for a client.
  MemoryPool unpacked{0};
  /// For output beyond a task's usual amount. Nobody waits for it.
  MemoryPool output{0};
  /// A single loan above this is refused, as the system would end the process for it.
  std::size_t largest_loan = 0;
};

}  // namespace sluice
