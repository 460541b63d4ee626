#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/core/bytes.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::client::direct {

struct AbortedTransaction {
  std::int64_t producer_id = 0;
  Offset first_offset = 0;
};

/// One partition's share of a fetch response.
struct PartitionData {
  Bytes records;
  Offset high_watermark = 0;
  /// Empty when reading uncommitted.
  std::vector<AbortedTransaction> aborted;
};

/// The batches of one partition in a fetch response that a reader may see.
struct VisibleBatches {
  /// Whole, checked batches in format 2, without control batches and aborted ones.
  std::vector<Bytes> batches;
  /// What `batches` point into instead of the response, when that held an old record format.
  std::shared_ptr<const std::string> upgraded;
  /// The offset that the next fetch starts at.
  Offset next = 0;
  /// The leader epoch of the last batch, or -1.
  std::int32_t epoch = -1;
  /// The bytes of the whole batches up to `next`.
  std::size_t size = 0;
  /// The full size of the batch at `next`, if the response cut it short.
  std::size_t cut_size = 0;
  /// What is wrong with the batch at `next`.
  std::optional<Error> error;
};

/// Checks the batches that were fetched for the offsets from `from` up to `to`, and keeps those
/// with records for a reader.
VisibleBatches visible_batches(PartitionData fetched, Offset from, Offset to);

}  // namespace sluice::client::direct
