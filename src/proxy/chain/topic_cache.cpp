#include "proxy/chain/topic_cache.h"

#include <mutex>

#include "sluice/wire/messages/metadata.h"

namespace sluice::proxy {
namespace {

/// Beyond this many, the cache starts again, as deleted topics would otherwise add up for ever.
/// What is forgotten is asked for again.
constexpr std::size_t max_names = 500'000;

}  // namespace

void TopicCache::learn(const wire::MetadataResponse& metadata) {
  if (metadata.topics.empty()) return;
  const std::scoped_lock lock(mutex_);
  if (names_.size() > max_names) names_.clear();
  for (const auto& topic : metadata.topics) {
    if (!topic.topic_id.is_zero() && topic.name && !topic.name->empty()) {
      names_.try_emplace(topic.topic_id, *topic.name);
    }
  }
}

std::optional<std::string> TopicCache::find(const wire::Uuid& id) const {
  const std::shared_lock lock(mutex_);
  const auto found = names_.find(id);
  return found == names_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace sluice::proxy
