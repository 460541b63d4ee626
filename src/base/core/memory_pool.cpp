#include "base/core/memory_pool.h"

#include <algorithm>
#include <chrono>

#include "base/core/bytes.h"
#include "base/core/exhaustion.h"
#include "base/core/memory_cap.h"

namespace sluice {
namespace {

constexpr std::chrono::milliseconds patience_interval(20);

}  // namespace

MemoryPool::Loan& MemoryPool::Loan::operator=(Loan&& other) noexcept {
  if (this == &other) return *this;
  shrink_to(0);
  pool_ = other.pool_;
  size_ = std::exchange(other.size_, 0);
  return *this;
}

void MemoryPool::Loan::shrink_to(std::size_t size) {
  if (size >= size_) return;
  const std::scoped_lock lock(pool_->mutex_);
  pool_->lent_ -= std::exchange(size_, size) - size;
  pool_->changed_.notify_all();
}

Result<MemoryPool::Loan> MemoryPool::borrow(std::size_t size, const Patience& patience) {
  std::unique_lock lock(mutex_);
  const auto place = queue_.insert(queue_.end(), size);
  const auto my_turn = [&] {
    return place == queue_.begin() && (lent_ == 0 || lent_ + size <= size_);
  };
  Result<> patient;
  while (patient && !changed_.wait_for(lock, patience_interval, my_turn)) {
    lock.unlock();
    patient = or_failure(patience);
    lock.lock();
  }
  queue_.erase(place);
  changed_.notify_all();
  if (!patient) return fail(std::move(patient).error());
  lent_ += size;
  return Loan(*this, size);
}

MemoryPool::Loan MemoryPool::borrow_spare(std::size_t size) {
  const std::scoped_lock lock(mutex_);
  size = std::min(size, (size_ - std::min(size_, lent_)) / 2);
  lent_ += size;
  return {*this, size};
}

void MemoryPool::resize(std::size_t size) {
  const std::scoped_lock lock(mutex_);
  size_ = size;
  changed_.notify_all();
}

std::size_t MemoryPool::lent() const {
  const std::scoped_lock lock(mutex_);
  return lent_;
}

std::size_t MemoryPool::waiting() const {
  const std::scoped_lock lock(mutex_);
  return queue_.size();
}

LargeBatchMemory& LargeBatchMemory::shared() {
  // It is never destroyed, so that a thread may hold a loan while the process exits.
  static LargeBatchMemory* const memory = [] {
    auto made = std::make_unique<LargeBatchMemory>();
    made->largest_loan = memory_cap() / 4 * 3;
    made->resize(usual_size());
    return made.release();
  }();
  return *memory;
}

std::size_t LargeBatchMemory::usual_size() {
  static const std::size_t size = std::min<std::size_t>(1024 * mib, memory_cap() / 3);
  return size;
}

void LargeBatchMemory::resize(std::size_t size) {
  fetched.resize(size / 4);
  unpacked.resize(size / 2);
  output.resize(size / 4);
}

}  // namespace sluice
