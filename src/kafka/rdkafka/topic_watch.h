#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "base/core/timestamp.h"
#include "kafka/rdkafka/admin.h"

namespace sluice::client::rdkafka {

/// Notices that a topic was deleted, or deleted and made again, during a read. librdkafka would
/// wait for a deleted topic, and read on in a new one as if nothing had happened. Either way it
/// fetches metadata first, which is the cue to call `doubt`. One thread calls it.
class TopicWatch {
 public:
  TopicWatch(RdkafkaAdmin& admin, std::span<const Topic> topics);

  /// A topic that was not given at first is taken as it is at the next look.
  void add(const std::string& name);

  void doubt() { in_doubt_ = true; }
  [[nodiscard]] bool in_doubt() const { return in_doubt_; }

  /// Looks at the topics. False if they are still in doubt, when no record may be handed on.
  bool settle();

  /// Why jobs on the topic must fail, if they must.
  [[nodiscard]] Result<> status(const std::string& name) const;

  /// The partition's leader at the last look, or -1.
  [[nodiscard]] std::int32_t leader(const TopicPartition& partition) const;

 private:
  struct Watched {
    std::string id;
    std::vector<std::int32_t> leaders;
    std::optional<Clock::time_point> missing_since;
    Result<> status;
  };

  /// Takes in what the cluster said of a topic. False while that is not to be relied on.
  static bool update(Watched& watched, const std::string& name, Result<TopicLayout> found);

  RdkafkaAdmin& admin_;
  std::chrono::milliseconds wait_;
  std::map<std::string, Watched> topics_;
  bool in_doubt_ = false;
  Clock::time_point next_look_;
};

}  // namespace sluice::client::rdkafka
