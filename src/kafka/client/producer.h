#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/core/bytes.h"
#include "base/core/timestamp.h"
#include "kafka/client/source.h"
#include "kafka/protocol/records.h"
#include "sluice/result.h"

namespace sluice::client {

/// A record to send. Its views need last only for the call that takes it.
struct Outgoing {
  /// With none, the producer picks one.
  std::optional<PartitionId> partition;
  /// With none, the time of sending. Never 0, which librdkafka takes for none.
  std::optional<Timestamp> timestamp;
  NullableBytes key;
  NullableBytes value;
  std::span<const wire::RawHeader> headers;
  /// The caller's name for the record, such as its line.
  std::uint64_t number = 0;
};

/// What became of the records that a producer took.
struct Deliveries {
  std::uint64_t acknowledged = 0;
  /// Records that went out and got no answer, so the broker may have them.
  std::uint64_t in_doubt = 0;
  /// The number of the first record that was not acknowledged.
  std::optional<std::uint64_t> first_missing;
  /// The number of the record that the producer's error is about, if the broker singled one out.
  std::optional<std::uint64_t> refused;
};

/// Writes to one topic, in order and in bounded memory. Writes are idempotent and wait for all
/// in-sync replicas. After one failure nothing more is sent. One thread calls it.
class Producer {
 public:
  virtual ~Producer() = default;

  [[nodiscard]] virtual PartitionId partitions() const = 0;

  /// Refuses what the broker is known to refuse: a missing partition, a record that is too large,
  /// a timestamp too far from now, and a null key in a compacted topic.
  [[nodiscard]] virtual Result<> check(const Outgoing& record) const = 0;

  /// Whether the topic is known to delete a record with this timestamp at the first chance.
  [[nodiscard]] virtual bool is_past_retention(Timestamp time) const = 0;

  /// Whether the caller should `wait` before it sends more.
  [[nodiscard]] virtual bool full() const = 0;

  /// Queues a record.
  virtual Result<> send(const Outgoing& record) = 0;

  /// Takes in the broker's answers, waiting at most `time` for the first. Fails once a record has.
  virtual Result<> wait(std::chrono::milliseconds time) = 0;

  /// Sends what lingers at once, and waits at most `time` for the answers. True when every record
  /// has been acknowledged. Fails once a record has.
  virtual Result<bool> flush(std::chrono::milliseconds time) = 0;

  /// Drops what is still queued, and waits briefly for what is under way. No call may follow.
  virtual Deliveries close() = 0;
};

struct ProducerOptions {
  std::string topic;
  /// One of `compression_names`. By default, the connection's properties choose.
  std::optional<std::string> compression;
  /// How long records may wait with no acknowledgement at all.
  std::chrono::milliseconds patience{12'000};
  /// About the most that unanswered records may take.
  std::size_t memory = 32 * mib;
};

/// The codecs' names, in the order of `wire::Compression`.
inline constexpr std::array<std::string_view, 5> compression_names = {"none", "gzip", "snappy",
                                                                      "lz4", "zstd"};

/// Refuses an unknown codec. Opening a producer checks this before it connects.
inline Result<> check_compression(const ProducerOptions& options) {
  if (!options.compression || std::ranges::contains(compression_names, *options.compression))
    return {};
  return fail(Fault::Invalid, "the compression is none, gzip, snappy, lz4 or zstd");
}

}  // namespace sluice::client
