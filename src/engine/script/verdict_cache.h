#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/script/outline.h"

namespace sluice::script {

/// Remembers what a script made of short outlines. Every run starts from the same heap, so a script
/// that is handed the same values says the same again.
class ScriptVerdictCache {
 public:
  /// It remembers nothing for a script that may read more than the outlines.
  ScriptVerdictCache(std::string_view body, const RecordReads& reads);

  std::optional<bool> recall(const Outline& key, const Outline& value);

  /// For the outlines that were last asked about.
  void remember(bool passed);

 private:
  /// It gives up on values that seldom repeat.
  bool active_;
  std::size_t misses_ = 0;
  /// Empty if they were too long.
  std::string asked_;
  std::unordered_map<std::string, bool> known_;
};

}  // namespace sluice::script
