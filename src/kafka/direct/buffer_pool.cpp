#include "kafka/direct/buffer_pool.h"

#include <algorithm>

namespace sluice::client::direct {

std::shared_ptr<Buffer> BufferPool::borrow(std::size_t size) {
  std::unique_ptr<Buffer> buffer;
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || lent_ == 0 || lent_ + size <= budget_; });
    if (closed_) return nullptr;
    lent_ += size;
    // The buffer that came back last is the likeliest to be in the cache. Those of another size
    // are let go, so that spares never add to the budget.
    while (!buffer && !spare_.empty()) {
      const auto capacity = spare_.back()->capacity();
      if (capacity >= size && capacity <= 2 * size) buffer = std::move(spare_.back());
      spare_.pop_back();
    }
  }
  if (!buffer) buffer = std::make_unique<Buffer>();
  buffer->reserve(size);
  return {buffer.release(), [pool = shared_from_this(), size](Buffer* returned) {
            pool->take_back(std::unique_ptr<Buffer>(returned), size);
          }};
}

void BufferPool::recount(const Buffer& buffer, std::size_t growth) {
  const std::lock_guard lock(mutex_);
  lent_ += growth_[&buffer] = growth;
}

void BufferPool::allow(std::size_t budget) {
  const std::lock_guard lock(mutex_);
  if (budget <= budget_) return;
  budget_ = budget;
  changed_.notify_all();
}

void BufferPool::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

void BufferPool::take_back(std::unique_ptr<Buffer> buffer, std::size_t size) {
  {
    const std::lock_guard lock(mutex_);
    lent_ -= size;
    if (const auto grown = growth_.extract(buffer.get())) lent_ -= grown.mapped();
    if (buffer->capacity() <= 2 * size) spare_.push_back(std::move(buffer));
  }
  changed_.notify_all();
}

}  // namespace sluice::client::direct
