#include "engine/spill/counters.h"

#include <optional>

#include "engine/spill/packing.h"

namespace sluice::spill {

CounterValue& CounterMap::at(Bytes wanted) {
  const auto hash = static_cast<std::uint32_t>(std::hash<Bytes>()(wanted));
  const std::size_t mask = slots_.size() - 1;
  std::size_t place = hash & mask;
  for (; slots_[place].filled != 0; place = (place + 1) & mask) {
    const std::size_t number = slots_[place].filled - 1;
    if (slots_[place].hash == hash && key(number) == wanted) return counters_[number];
  }
  keys_ += wanted;
  key_starts_.push_back(keys_.size());
  counters_.emplace_back();
  slots_[place] = {hash, static_cast<std::uint32_t>(size())};
  if (4 * size() > slots_.size()) grow();
  return counters_.back();
}

void CounterMap::grow() {
  std::vector<Slot> larger(2 * slots_.size());
  const std::size_t mask = larger.size() - 1;
  for (const Slot slot : slots_) {
    if (slot.filled == 0) continue;
    std::size_t place = slot.hash & mask;
    while (larger[place].filled != 0) place = (place + 1) & mask;
    larger[place] = slot;
  }
  slots_ = std::move(larger);
}

std::size_t CounterMap::bytes() const {
  return keys_.size() + size() * (sizeof(CounterValue) + sizeof(std::size_t) + 4 * sizeof(Slot));
}

void CounterMap::clear() {
  std::ranges::fill(slots_, Slot());
  counters_.clear();
  key_starts_.resize(1);
  keys_.clear();
}

Result<> CounterTable::flush() {
  std::string payload;
  for (std::size_t number = 0; number < recent_.size(); ++number) {
    const CounterValue& counter = recent_.counter(number);
    payload.clear();
    pack(payload, counter.count);
    pack(payload, counter.keeps);
    if (counter.amount != 0) pack(payload, counter.amount);
    SLUICE_TRY(sorter_.add(recent_.key(number), payload));
  }
  recent_.clear();
  return {};
}

Result<> CounterTable::drain(const Visitor& visit) {
  SLUICE_TRY(flush());
  // An assignment would keep the memory of the keys.
  std::ignore = std::exchange(recent_, {});
  std::string key;
  std::optional<CounterValue> total;
  SLUICE_TRY(sorter_.drain([&](Bytes next_key, Bytes payload) -> Result<> {
    CounterValue next;
    next.count = unpack<std::uint64_t>(payload);
    next.keeps = unpack<CounterValue::Keeps>(payload);
    if (!payload.empty()) next.amount = unpack<__int128>(payload);
    if (total && next_key == key) {
      total->add(next);
      return {};
    }
    if (total) SLUICE_TRY(visit(key, *total));
    key = next_key;
    total = next;
    return {};
  }));
  return total ? visit(key, *total) : Result<>();
}

}  // namespace sluice::spill
