#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "kafka/rdkafka/admin.h"

namespace sluice::client::rdkafka {

/// Notices that a topic is gone or is another one now. librdkafka would wait for the first, and
/// read on in the second as if nothing had happened. Either way it fetches metadata first, which
/// is the cue to look. One thread calls it.
class TopicWatch {
 public:
  using Clock = std::chrono::steady_clock;

  TopicWatch(Admin& admin, std::span<const Topic> topics);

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

  /// False while the answer is not to be relied on.
  static bool update(Watched& watched, const std::string& name, Result<TopicLayout> found);

  Admin& admin_;
  std::chrono::milliseconds wait_;
  std::map<std::string, Watched> topics_;
  bool in_doubt_ = false;
  Clock::time_point next_look_;
};

}  // namespace sluice::client::rdkafka
