#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/config/cluster_schemas.h"
#include "app/config/evidence.h"
#include "engine/mask/mask.h"

namespace sluice::config {

/// One path of one mask, and what a cluster's topics say of it.
struct PathCheck {
  const mask::Mask* mask = nullptr;
  serde::Side side = serde::Side::Value;
  const mask::FieldPath* path = nullptr;
  /// Those that the mask names come first, and those that only `*` takes come last.
  std::vector<PathEvidence> topics;
};

struct CheckBudget {
  /// For schemas, and again for records. After that, only topics that a mask names are begun.
  std::chrono::milliseconds stage{};
  /// False looks at a topic that only `*` takes no further than a refusal could hang on it.
  bool covers_everything = true;
};

/// Whether the glob is just `*`.
bool takes_everything(const std::string& glob);

/// Holds each path of `masks` against the schemas of its topics on one cluster, and against their
/// newest records where no schema declares it. The inquiries point into the masks.
std::vector<PathCheck> inquire(std::span<const mask::MaskPtr> masks, const std::string& cluster,
                               ClusterSchemas& survey, CheckBudget effort);

}  // namespace sluice::config
