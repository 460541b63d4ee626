#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/core/bytes.h"
#include "engine/spill/sorter.h"
#include "sluice/result.h"

namespace sluice::spill {

/// A count, and an amount that is a sum, a least or a greatest.
struct CounterValue {
  enum class Keeps : std::uint8_t { Sum, Least, Greatest };

  /// Both have to keep the same.
  void add(const CounterValue& more) {
    count += more.count;
    amount = keeps == Keeps::Sum     ? amount + more.amount
             : keeps == Keeps::Least ? std::min(amount, more.amount)
                                     : std::max(amount, more.amount);
  }

  __int128 amount = 0;
  std::uint64_t count = 0;
  Keeps keeps = Keeps::Sum;
};

/// Counters by key, in memory. For one thread.
class CounterMap {
 public:
  /// Adds to the key's counter, or starts it with `more`.
  void add(Bytes key, const CounterValue& more) {
    const std::size_t before = size();
    CounterValue& counter = at(key);
    size() > before ? void(counter = more) : counter.add(more);
  }

  /// The key's counter, which is zero if it is new. The reference ends with the next call.
  CounterValue& at(Bytes key);

  /// The keys are numbered from 0, in the order that they came.
  [[nodiscard]] std::size_t size() const { return counters_.size(); }
  [[nodiscard]] Bytes key(std::size_t number) const {
    return {keys_.data() + key_starts_[number], keys_.data() + key_starts_[number + 1]};
  }
  [[nodiscard]] const CounterValue& counter(std::size_t number) const { return counters_[number]; }

  /// About the bytes in use. Up to twice as many may be allocated.
  [[nodiscard]] std::size_t bytes() const;

  /// Keeps the memory.
  void clear();

 private:
  struct Slot {
    std::uint32_t hash = 0;
    /// A key's number and 1, or 0 for an empty slot.
    std::uint32_t filled = 0;
  };

  void grow();

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::vector<CounterValue> counters_;
  std::vector<std::size_t> key_starts_{0};
  std::string keys_;
};

/// Counters for any number of keys, in bounded memory. For one thread.
class CounterTable {
 public:
  using Visitor = std::function<Result<>(Bytes key, const CounterValue& counter)>;

  explicit CounterTable(const Allowance& allowance)
      : most_bytes_(allowance.memory / 4), sorter_(allowance.part(2)) {}

  Result<> add(Bytes key, const CounterValue& more) {
    recent_.add(key, more);
    return recent_.bytes() < most_bytes_ ? Result<>() : flush();
  }

  /// Visits each key once, in the order of their bytes. It can be called once.
  Result<> drain(const Visitor& visit);

 private:
  Result<> flush();

  std::size_t most_bytes_;
  CounterMap recent_;
  Sorter sorter_;
};

}  // namespace sluice::spill
