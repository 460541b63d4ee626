#pragma once

#include <chrono>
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
  /// Topics that the mask names come first, and those that only `*` matches come last.
  std::vector<PathEvidence> topics;
};

struct CheckBudget {
  /// The time for schemas, and again for records. After it, only topics that a mask names are
  /// begun.
  std::chrono::milliseconds stage{};
  /// When false, a topic that only `*` matches is examined only if an error could depend on it.
  bool covers_everything = true;
};

/// Whether the glob is just `*`.
bool takes_everything(const std::string& glob);

/// Compares each path of `masks` with the schemas of its topics on one cluster, and with their
/// newest records where no schema declares it. The results point into the masks.
std::vector<PathCheck> check_paths(std::span<const mask::MaskPtr> masks, const std::string& cluster,
                                   ClusterSchemas& schemas, CheckBudget budget);

}  // namespace sluice::config
