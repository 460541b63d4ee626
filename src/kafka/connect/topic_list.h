#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kafka/client/admin.h"
#include "kafka/client/settings.h"
#include "sluice/result.h"

namespace sluice::client {

struct TopicSummary {
  Topic topic;
  std::size_t replication = 0;
  /// The offsets that the log spans, which include markers and what compaction has removed. Nothing
  /// if any partition does not say.
  std::optional<std::int64_t> records;
};

/// The topics that fit any of `patterns`, or all, sorted by name. A glob may match nothing, and
/// skips what is not `visible`. A plain name must exist, and is the caller's to vet.
Result<std::vector<TopicSummary>> list_topics(const ConnectionSettings& settings,
                                              const std::vector<std::string>& patterns,
                                              const TopicTest& visible = any_topic);

}  // namespace sluice::client
