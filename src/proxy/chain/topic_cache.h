#pragma once

#include <map>
#include <optional>
#include <shared_mutex>
#include <string>

#include "sluice/wire/message.h"

namespace sluice::wire {
struct MetadataResponse;
}

namespace sluice::proxy {

/// How a message names a topic. Each version has the name or the id, and leaves the other empty.
using TopicKey = std::pair<std::string, wire::Uuid>;

TopicKey topic_key(const auto& topic) {
  if constexpr (requires { topic.name; }) {
    return {topic.name, topic.topic_id};
  } else if constexpr (requires { topic.topic; }) {
    return {topic.topic, topic.topic_id};
  } else {
    return {"", topic.topic_id};
  }
}

/// The names of one cluster's topics, by id. An id never gets another name, so nothing here goes
/// stale. Any thread may use it.
class TopicCache {
 public:
  void learn(const wire::MetadataResponse& metadata);
  [[nodiscard]] std::optional<std::string> find(const wire::Uuid& id) const;

 private:
  mutable std::shared_mutex mutex_;
  std::map<wire::Uuid, std::string> names_;
};

}  // namespace sluice::proxy
