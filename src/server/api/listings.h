#pragma once

#include <string>
#include <vector>

#include "base/json/build.h"
#include "server/api/call.h"
#include "sluice/result.h"

// What a caller may know of a cluster's topics and consumer groups, for the routes and the tools.

namespace sluice::server {

/// The API's `TopicSummary` of each topic that fits one of `patterns`, or with none of all. A plain
/// name has to exist and be readable.
Result<std::vector<json::Object>> readable_topics(ApiCall& call, const ServedCluster& cluster,
                                                  const std::vector<std::string>& patterns);

/// The API's `GroupSummary` of each group that uses a topic that the caller may read.
Result<std::vector<json::Object>> readable_groups(ApiCall& call, const ServedCluster& cluster);

/// The API's `Group`, in two parts.
struct GroupListing {
  json::Object summary;
  std::vector<json::Object> partitions;
};

/// A group that uses no topic that the caller may read is not found.
Result<GroupListing> readable_group(ApiCall& call, const ServedCluster& cluster,
                                    const std::string& name);

}  // namespace sluice::server
