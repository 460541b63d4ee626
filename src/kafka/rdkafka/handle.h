#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/core/timestamp.h"
#include "kafka/rdkafka/diagnosis.h"
#include "kafka/rdkafka/objects.h"

namespace sluice::client::rdkafka {

using Properties = std::map<std::string, std::string>;

/// Counts of the responses that a `Handle` has had from brokers.
struct Traffic {
  std::uint64_t fetches = 0;
  std::uint64_t fetched_bytes = 0;
  std::set<std::int32_t> fetched_from;
  bool metadata = false;
};

/// One librdkafka client. It prints nothing, and keeps track of why its connections fail. Any
/// thread may call it. Its queues, topics and events must be gone before it is.
class Handle {
 public:
  struct Setup {
    /// Properties that the user's own override.
    Properties defaults;
    /// Properties that override the user's.
    Properties fixed;
    /// Makes the client a group member. It is called from within `rd_kafka_consumer_poll`.
    std::function<void(rd_kafka_resp_err_t, rd_kafka_topic_partition_list_t*)> rebalance;
    /// Makes the client a producer. It is called from within a poll, once for each record.
    std::function<void(const rd_kafka_message_t&)> delivered;
  };

  /// Destroys a handle, but leaves it behind if that takes long. One of librdkafka's threads can be
  /// stuck in a name look-up, or for ever in a gzip stream that is cut short.
  struct Closer {
    void operator()(Handle* handle) const;
  };
  using Pointer = std::unique_ptr<Handle, Closer>;

  /// Whatever `user` says, the client creates no topic and commits nothing by itself.
  static Result<Pointer> open(const Properties& user, Setup setup);

  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  [[nodiscard]] rd_kafka_t* get() const { return client_; }

  /// Serves librdkafka's callbacks, and sees that it has a broker to try. Fails once a login or a
  /// certificate has been refused.
  Result<> poll();

  enum class Topics { Known, All };

  /// Asks a broker, and waits. librdkafka also updates its own view from the answer.
  Result<Metadata> metadata(Topics topics, int milliseconds);

  /// Whether no broker ever answered, and waiting longer than `waited` for one is pointless.
  bool hopeless(Clock::duration waited);

  /// Whether every broker has been down, with no answer for `time`.
  bool down_for(Clock::duration time);

  /// The connection failure that would explain a missing answer, if there is one.
  std::optional<Error> trouble();

  /// `error`, or the connection failure behind it if it only says that no answer came.
  Error explain(Error error);

  /// Gives and forgets why a broker, or a proxy, refused the record of a delivery report. Empty if
  /// it did not say, or the record only shared a batch with one that was refused.
  std::string take_reason(const rd_kafka_message_t& message);

  /// The traffic since the last call.
  Traffic take_traffic();

 private:
  friend struct Callbacks;

  Handle() = default;
  ~Handle();

  bool bootstrap_is_due();
  void note_failure(std::string_view report);
  /// librdkafka frees the reason for a refusal before the delivery report, so this copies it on the
  /// thread that reads the answer.
  void note_reason(const rd_kafka_message_t& message);
  [[nodiscard]] std::string without_secrets(std::string text) const;

  rd_kafka_t* client_ = nullptr;
  std::string bootstrap_;
  std::vector<std::string> secrets_;
  decltype(Setup::rebalance) rebalance_;
  decltype(Setup::delivered) delivered_;

  std::mutex mutex_;
  std::optional<Diagnosis> diagnosis_;
  Clock::time_point diagnosed_;
  int certificate_error_ = 0;
  bool all_down_ = false;
  std::set<std::int32_t> connected_;
  Clock::time_point bootstrapped_;
  std::optional<Clock::time_point> answered_;
  Clock::time_point opened_ = Clock::now();
  Traffic traffic_;
  /// Why records were refused, by the opaque pointer that each was produced with.
  std::map<const void*, std::string> reasons_;
};

/// For librdkafka's timeouts. Never negative, which would mean for ever.
int milliseconds_until(Clock::time_point deadline);

}  // namespace sluice::client::rdkafka
