#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/core/bytes.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::client {

/// Whether Kafka allows `name` for a topic.
bool is_topic_name(std::string_view name);

/// Whether `pattern` is a valid topic name but for `*` and `?`. Any other pattern may be a
/// misplaced filter, so no message repeats it.
bool is_plain_pattern(std::string pattern);

/// The topics that names and globs stand for, each once, ordered by name. A name or glob that
/// finds nothing is an error. A glob skips Kafka's internal topics unless it starts with `_`.
Result<std::vector<Topic>> find_topics(std::span<const std::string> patterns, Source& source,
                                       std::chrono::milliseconds wait);

/// The partition that the Java client's default partitioner gives a key.
PartitionId java_partition(Bytes key, PartitionId partitions);

}  // namespace sluice::client
