#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "app/config/finding.h"
#include "app/config/near_fields.h"
#include "app/config/path_fit.h"

namespace sluice::config {

/// How a mask's `topics` match a topic, from the most specific way to the least.
enum class TopicMatch {
  Name,
  Glob,
  /// Only by `*`, which says nothing of what one topic holds.
  Everything,
};

/// What one schema or one document says of a mask's path.
struct PathObservation {
  PathFit fit = PathFit::Absent;
  std::vector<NearField> near;
};

/// What one topic's schemas and records say of a mask's path.
struct PathEvidence {
  /// Add all schemas before any document.
  void add_schema(const PathObservation& observation);
  void add_document(const PathObservation& observation);

  [[nodiscard]] bool is_found() const { return in_schemas == PathFit::Declared || in_documents; }

  /// An unmasked field that the path may have been meant for, in a schema or a document that lacks
  /// the path.
  struct Candidate {
    NearField field;
    bool from_schema = false;
  };

  std::string topic;
  TopicMatch match = TopicMatch::Name;
  /// The path's best fit in any schema. Nothing without a schema.
  std::optional<PathFit> in_schemas;
  bool has_documents = false;
  bool in_documents = false;
  /// Why some schema was not seen, and why no records were.
  std::optional<std::string> schema_gap;
  std::optional<std::string> sample_gap;

  std::vector<Candidate> candidates;
  /// Near fields that were seen together with the path itself, and so are not what it meant.
  std::set<std::string> neighbours;
  /// Another mask path already hides a field of that name.
  bool is_hidden_otherwise = false;
};

/// The findings on one mask path, from the evidence of each of the mask's topics. `gap` says why
/// the list of topics may be incomplete. Each message is worded to follow the path's name.
/// `is_starting` is set for a start or a reload. Records that share only the path's last name are
/// then no error, as a run of another kind of record must not keep a sound file from loading.
std::vector<Finding> findings_on_path(std::span<const PathEvidence> topics,
                                      const std::optional<std::string>& gap,
                                      bool is_starting = false);

}  // namespace sluice::config
