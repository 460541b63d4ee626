#include "kafka/rdkafka/batch_room.h"

#include <algorithm>
#include <utility>

#include "base/core/units.h"
#include "kafka/protocol/compression.h"

namespace sluice::client::rdkafka {
namespace {

// librdkafka triples its buffer for zstd until the batch fits, so a third of each is sure to.
constexpr std::size_t narrow_room = 24 * mib;
constexpr std::size_t widest_room = 800 * mib;

}  // namespace

std::size_t BatchRoom::limit() const {
  return std::min(narrow_ ? narrow_room : widest_room, LargeBatchMemory::shared().largest_loan);
}

bool BatchRoom::widen() {
  auto loan = LargeBatchMemory::shared().fetched.borrow(
      wire::max_batch_size, []() -> Result<> { return fail(Fault::Unavailable, "not yet"); });
  if (!loan) return false;
  loan_ = *std::move(loan);
  narrow_ = wanted_ = false;
  return true;
}

void BatchRoom::give_back() {
  loan_ = {};
  narrow_ = true;
}

Error BatchRoom::explain(Error error) const {
  if (limit() < widest_room) {
    error.message +=
        formatted(" in the {} that Sluice's memory limit allows", format_size(limit()));
  }
  return error;
}

}  // namespace sluice::client::rdkafka
