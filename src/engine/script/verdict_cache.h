#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/script/outline.h"

namespace sluice::script {

/// Remembers a script's verdicts on short outlines. Every run starts from the same heap, so a
/// script that is handed the same values gives the same verdict. For one thread.
class ScriptVerdictCache {
 public:
  /// It remembers nothing for a script that may read more than the outlines.
  ScriptVerdictCache(std::string_view body, const RecordReads& reads);

  std::optional<bool> recall(const Outline& key, const Outline& value);

  /// Stores the verdict for the outlines of the last `recall`.
  void remember(bool passed);

 private:
  /// False for a script that reads more, and once values have proved to repeat too seldom.
  bool active_;
  std::size_t misses_ = 0;
  /// The key of the last `recall`. Empty if its outlines were too long.
  std::string asked_;
  std::unordered_map<std::string, bool> known_;
};

}  // namespace sluice::script
