#pragma once

#include <span>
#include <vector>

#include "app/config/finding.h"
#include "app/config/yaml.h"
#include "engine/mask/mask.h"
#include "server/api/settings.h"
#include "sluice/result.h"

namespace sluice::config {

/// How much `check_masks` may ask of the clusters.
enum class Depth {
  /// Asks no broker and no registry.
  Offline,
  /// For a start or a reload: a few seconds at most.
  Brief,
  Full,
};

/// Compares the masks of the file at `root` with the topics, schemas and newest records of
/// `clusters`, which may be only some of the file's. Each message starts with the file and line,
/// and has nothing of a record but member names.
Result<std::vector<Finding>> check_masks(const YamlNode& root, std::span<const mask::MaskPtr> masks,
                                         std::span<const server::ClusterSettings> clusters,
                                         Depth depth);

}  // namespace sluice::config
