#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/core/memory_pool.h"
#include "kafka/direct/broker_pool.h"
#include "kafka/direct/visible_batches.h"

namespace sluice::client::direct {

/// What a fetch asks of one partition.
struct PartitionRequest {
  JobId job = 0;
  TopicPartition partition;
  std::string topic_id;
  Offset from = 0;
  Offset to = 0;
  std::int32_t leader_epoch = -1;
  /// The leader epoch of the batch before `from`, or -1. It lets the broker notice a rewritten log.
  std::int32_t last_epoch = -1;
  std::size_t max_bytes = 0;
};

/// What a fetch brought for one partition.
struct PartitionResponse {
  /// Its `error` is `Unavailable` if the partition should be asked for again, perhaps elsewhere.
  VisibleBatches visible;
  /// Retention has moved the start of the log up to `visible.next`.
  bool lost = false;
  /// The offset after the last one that can be read now.
  Offset end = 0;
};

/// Fetches from one broker over one connection, which it opens and reopens as needed. For one
/// thread.
class FetchConnection {
 public:
  FetchConnection(BrokerPool& cluster, net::Address address, Isolation isolation,
                  milliseconds timeout)
      : cluster_(cluster), address_(std::move(address)), isolation_(isolation), timeout_(timeout) {}

  /// One response for each request, with views into `buffer`. A failed connection fails them all.
  std::vector<PartitionResponse> fetch(std::span<const PartitionRequest> requests,
                                       std::size_t max_bytes, Buffer& buffer);

  /// What the last response borrowed, if it was far larger than was asked for.
  MemoryPool::Loan take_loan() { return std::move(loan_); }

  /// The size of the last response.
  [[nodiscard]] std::size_t response_size() const { return response_size_; }
  /// Whether the broker held the last fetch back to enforce a quota.
  [[nodiscard]] bool throttled() const { return throttle_ > milliseconds(0); }
  /// The quickest start of a response so far, which is about the round trip.
  [[nodiscard]] std::chrono::nanoseconds round_trip() const { return round_trip_; }

 private:
  Result<std::vector<PartitionResponse>> exchange(std::span<const PartitionRequest> requests,
                                                  std::size_t max_bytes, Buffer& buffer);
  PartitionResponse out_of_range(const PartitionRequest& request);
  Result<> admit_response(std::size_t size, std::size_t asked);

  BrokerPool& cluster_;
  const net::Address address_;
  const Isolation isolation_;
  const milliseconds timeout_;
  std::unique_ptr<BrokerConnection> connection_;
  MemoryPool::Loan loan_;
  std::size_t response_size_ = 0;
  milliseconds throttle_{};
  /// How many fetches in a row have brought nothing, though there was more to read.
  int stalls_ = 0;
  std::chrono::nanoseconds round_trip_ = std::chrono::nanoseconds::max();
};

}  // namespace sluice::client::direct
