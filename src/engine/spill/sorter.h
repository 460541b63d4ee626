#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/core/bytes.h"
#include "engine/spill/spool.h"
#include "sluice/result.h"

namespace sluice::spill {

/// What something that spills may use.
struct Allowance {
  /// The same with a part of the memory.
  [[nodiscard]] Allowance part(std::size_t among) const {
    return {memory / among, patience, claim_disk};
  }

  std::size_t memory = 0;
  /// Called now and then during long work, which ends if it fails.
  std::function<Result<>()> patience;
  /// Asked before this many more bytes go to a temporary file.
  std::function<Result<>(std::uint64_t bytes)> claim_disk;
};

/// Sorts any number of rows by the bytes of their keys. What does not fit its memory goes to a
/// temporary file in sorted runs, which are merged in the end. For one thread.
class Sorter {
 public:
  static constexpr std::uint64_t most_on_disk = std::uint64_t{16} << 30;
  /// The `ErrorField::Code` of a failure of the temporary file.
  static constexpr std::string_view file_failed = "spill";
  using Visitor = std::function<Result<>(Bytes key, Bytes payload)>;

  /// With `most`, only that many of the first rows are wanted.
  explicit Sorter(Allowance allowance, std::optional<std::uint64_t> most = {})
      : allowance_(std::move(allowance)), most_(most) {}

  Result<> add(Bytes key, Bytes payload);

  /// Visits the rows in order, and frees them. It can be called once.
  Result<> drain(const Visitor& visit);

 private:
  struct Entry {
    /// The key's first bytes, as a number.
    std::uint64_t prefix;
    std::size_t position;
  };
  struct Run {
    std::uint64_t from;
    std::uint64_t to;
  };
  class RunReader;

  [[nodiscard]] Bytes row_at(const Entry& entry) const;
  /// Sorts the rows in memory, and forgets those past `most_`.
  void sort();
  void compact();
  Result<> spill();
  Result<> merge(const Visitor& visit);

  Allowance allowance_;
  std::optional<std::uint64_t> most_;
  /// Enough rows have keys up to this one.
  std::optional<std::string> cutoff_;
  std::string rows_;
  std::vector<Entry> entries_;
  Spool spool_;
  std::vector<Run> runs_;
};

}  // namespace sluice::spill
