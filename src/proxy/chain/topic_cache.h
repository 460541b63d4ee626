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
