#pragma once

#include <vector>

#include "kafka/protocol/batch_builder.h"
#include "kafka/rdkafka/objects.h"

namespace sluice::client::rdkafka {

/// Packs librdkafka's messages back into uncompressed batches, so that the same pipeline serves
/// both sources. Not thread-safe.
class Packer {
 public:
  /// Whether `message` can join the batch that is open. An empty one takes any message.
  [[nodiscard]] bool fits(const rd_kafka_message_t& message) const;

  /// Adds a message that fits, and returns its size. On a failure, the batch is as it was.
  Result<std::size_t> add(const rd_kafka_message_t& message);

  [[nodiscard]] bool empty() const { return builder_.empty(); }

  /// The open batch, if it has records, as the stretch of `job` that ends at `next`.
  Chunk finish(JobId job, Offset next);

 private:
  wire::BatchBuilder builder_;
  std::vector<wire::RawHeader> headers_;
};

}  // namespace sluice::client::rdkafka
