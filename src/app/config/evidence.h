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

/// How a mask comes to take a topic, from the most deliberate to the least.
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
  /// Schemas come before documents.
  void add_schema(const PathObservation& sighting);
  void add_document(const PathObservation& sighting);

  [[nodiscard]] bool is_found() const { return in_schemas == PathFit::Declared || in_documents; }

  /// A near field in the clear, in a schema or a document that lacks the path.
  struct Clue {
    NearField field;
    bool from_schema = false;
  };

  std::string topic;
  TopicMatch claim = TopicMatch::Name;
  /// The best fit. Nothing without a schema.
  std::optional<PathFit> in_schemas;
  bool has_documents = false;
  bool in_documents = false;
  /// Why some schema was not seen, and why no records were.
  std::optional<std::string> schema_gap;
  std::optional<std::string> sample_gap;

  std::vector<Clue> clues;
  /// Near fields that were seen beside the path, and so are other fields.
  std::set<std::string> neighbours;
  /// Another path hides a field of that name.
  bool is_hidden_otherwise = false;
};

/// What to say of a path, given each of its mask's topics. `gap` says why there may be more topics.
/// Each message follows the path's name.
///
/// `is_starting` is set for a start or a reload. Records that only share the path's last name are
/// then no error, as a run of another kind of record must not keep a sound file from loading.
std::vector<Finding> judge_path(std::span<const PathEvidence> topics,
                                const std::optional<std::string>& gap, bool is_starting = false);

}  // namespace sluice::config
