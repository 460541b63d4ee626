#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/core/bytes.h"
#include "base/core/time_limit.h"
#include "sluice/result.h"

namespace sluice::client {

using Offset = std::int64_t;
using PartitionId = std::int32_t;

/// The end of a range that follows a partition for ever.
inline constexpr Offset no_end = std::numeric_limits<Offset>::max();

enum class Isolation { Committed, Uncommitted };

struct TopicPartition {
  std::string topic;
  PartitionId partition = 0;

  auto operator<=>(const TopicPartition&) const = default;
};

struct Topic {
  std::string name;
  std::string id;  ///< 16 bytes, or empty when the broker is too old to have one.
  PartitionId partitions = 0;
  bool internal = false;
};

/// Asks `Source::offsets` for the first offset that is still kept.
inline constexpr std::int64_t earliest_time = -2;
/// Asks `Source::offsets` for the end of the log: the last stable offset when reading committed.
inline constexpr std::int64_t latest_time = -1;
/// Asks `Source::offsets` for the greatest timestamp, not an offset. It needs Kafka 3.0.
inline constexpr std::int64_t newest_stamp = -3;

/// One term of a partition's leader.
struct LeaderEpoch {
  TopicPartition partition;
  std::int32_t epoch = -1;

  auto operator<=>(const LeaderEpoch&) const = default;
};

/// Names one call of `Fetcher::start`. The caller chooses it, and never uses it twice.
using JobId = std::uint64_t;

/// The next stretch of a job's range. A job's chunks come in offset order, with no holes.
struct Chunk {
  JobId job = 0;
  /// Whole data batches in format 2, already checked against their CRC, without control batches
  /// and, when committed, aborted ones. The first and last may hold records outside the range.
  /// There may be none, when the stretch held only markers or gaps.
  std::vector<Bytes> batches;
  /// Every record before this offset has now been handed over. The job is over once this reaches
  /// the end of its range.
  Offset next = 0;
  /// Keeps `batches` alive, and holds their share of the fetcher's memory until it is dropped.
  /// Any thread may drop it, even after the fetcher is gone.
  std::shared_ptr<const void> owner;
  /// The epochs of the leader that sent it, and of the batch before `next`. -1 if not known.
  std::int32_t sender_epoch = -1;
  std::int32_t last_epoch = -1;
};

/// Retention deleted the offsets from `from` up to `next` before the job got to them. The job
/// goes on at `next`, or is over if that reaches the end of its range.
struct Lost {
  JobId job = 0;
  Offset from = 0;
  Offset next = 0;
};

/// A job is over and its range is not covered. It follows the job's last good chunk. With no job,
/// the whole fetcher has failed. `Fault::Unsupported` means that another source may do better.
struct Failed {
  std::optional<JobId> job;
  Error error;
};

/// The group gave this member a partition. Nothing is fetched until the caller starts a job on it.
struct Assigned {
  TopicPartition partition;
  std::optional<Offset> committed;
};

/// The group took a partition away, after a commit of its stored position. Its job is over, and
/// records from it that the caller still holds are now another member's to deliver.
struct Revoked {
  TopicPartition partition;
};

using FetchEvent = std::variant<Chunk, Lost, Failed, Assigned, Revoked>;

struct FetchOptions {
  Isolation isolation = Isolation::Committed;
  /// The topics that jobs will name, as they were when the read was planned. A topic that is
  /// deleted, or made again with another id, fails its jobs.
  std::vector<Topic> topics;
  /// Ranges may reach past the ends of their partitions, and wait there. Otherwise a partition that
  /// stays shorter than its range has been truncated, which fails the job.
  bool follow = false;
  /// Bytes per second.
  std::optional<std::uint64_t> max_rate;
  /// How long a job may go without an answer from its leader before it fails.
  std::chrono::milliseconds patience{30'000};
  /// Join this consumer group, subscribed to `topics`.
  std::optional<std::string> group;
  /// About the most that the fetcher's buffers may hold. It always takes room for one batch.
  std::optional<std::size_t> memory;
  /// Called, from any thread, when `Fetcher::next` may have something new. It must be quick.
  std::function<void()> wake;
};

/// Streams ranges of partitions, in bounded memory, through leader changes and broker restarts.
/// One thread calls it. Destroying it stops all fetching at once.
class Fetcher {
 public:
  virtual ~Fetcher() = default;

  /// Starts on the offsets from `from` up to, but without, `to`. The range is not empty, and the
  /// partition has no other job that is not over.
  virtual void start(JobId job, const TopicPartition& partition, Offset from, Offset to) = 0;

  /// Gives a job up. Events for it that are already queued may still arrive.
  virtual void cancel(JobId job) = 0;

  /// The next event, without waiting. The caller asks again after `wake`, and at least every
  /// 100 ms while it has room for more.
  virtual std::optional<FetchEvent> next() = 0;

  /// In a group: everything before `position` has been delivered, and may be committed.
  virtual void store(const TopicPartition& /*partition*/, Offset /*position*/) {}

  /// In a group: commits the stored positions and waits for the answer.
  virtual Result<> commit() { return {}; }
};

/// How long a question to a cluster usually waits: enough for a leader election.
inline const std::chrono::milliseconds usual_wait = time_limit(std::chrono::seconds(10));

/// One way of reading a cluster. One thread calls it, and it outlives its fetchers. A call waits
/// out leader elections, yet fails within 12 s when the cluster cannot be reached, and at once when
/// a login or a certificate is refused. Nothing here creates a topic.
class Source {
 public:
  virtual ~Source() = default;

  /// The named topics in the order given; an unknown or denied one is an error. With no names,
  /// every topic that the user may see. It gives up after about `wait`.
  virtual Result<std::vector<Topic>> topics(std::span<const std::string> names,
                                            std::chrono::milliseconds wait) = 0;

  /// For each partition, the first offset whose timestamp is at least `time`, or -1 when there is
  /// none. Also takes `earliest_time`, `latest_time` and `newest_stamp`.
  virtual Result<std::vector<Offset>> offsets(std::span<const TopicPartition> partitions,
                                              std::int64_t time, Isolation isolation) = 0;

  /// For each partition, the position that `group` committed, or -1. It does not join the group.
  virtual Result<std::vector<Offset>> committed(const std::string& group,
                                                std::span<const TopicPartition> partitions) = 0;

  /// For each epoch, the offset after the last one that its leader wrote and that the log has kept
  /// through every truncation. It is -1 if the log does not have the epoch.
  virtual Result<std::vector<Offset>> epoch_ends(std::span<const LeaderEpoch> /*epochs*/) {
    return fail(Fault::Unsupported, "only the direct fetcher can ask for leader epochs");
  }

  virtual Result<std::unique_ptr<Fetcher>> fetcher(FetchOptions options) = 0;

  /// How it reads at the moment, as `--stats` shows it: "direct", "librdkafka" or "file".
  [[nodiscard]] virtual std::string_view name() const = 0;

  /// Changes to another way of reading, after a call or a fetcher has failed with
  /// `Fault::Unsupported`. No fetcher may be alive. False if there is no other way.
  virtual Result<bool> fall_back() { return false; }
};

}  // namespace sluice::client
