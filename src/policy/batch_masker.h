#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"
#include "policy/mask.h"
#include "record/record.h"
#include "wire/batch.h"

namespace sluice::policy {

/// Writes a batch again with nothing hidden left in it, so that whatever works on the result cannot
/// leak by mistake: not by a filter, a size, an export or the time that it takes. For one thread.
class BatchMasker {
 public:
  /// It lasts until the next call.
  struct Masked {
    wire::BatchHeader header;
    Bytes records;
    /// What stopped the walk of the stored batch, after these records.
    Result<> damage;
  };

  /// `asked` are the serdes that the reader chose.
  BatchMasker(std::shared_ptr<const Masking> masking, const serde::Serdes& asked);
  BatchMasker(const BatchMasker&) = delete;
  BatchMasker& operator=(const BatchMasker&) = delete;
  ~BatchMasker();

  /// The records from `from` up to, but without, `to`. A masked key or value is stored as its
  /// masked text. A null stays null, and what no mask covers stays as it is.
  Masked mask(const wire::BatchHeader& header, Bytes records, std::int64_t from, std::int64_t to);

  /// `plain`, with a serde in place of each masked side that reads the last masked batch.
  [[nodiscard]] serde::Serdes reading(const serde::Serdes& plain) const;

 private:
  class Side;

  Result<> mask_headers();

  const std::shared_ptr<const Masking> masking_;
  /// The key's and the value's. Null when no mask covers it.
  std::array<std::shared_ptr<Side>, 2> sides_;
  record::Record record_;
  std::vector<wire::RawHeader> headers_;
  std::vector<std::string> header_texts_;
  std::string batch_;
};

}  // namespace sluice::policy
