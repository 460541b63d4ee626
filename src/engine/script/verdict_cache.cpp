#include "engine/script/verdict_cache.h"

#include <algorithm>
#include <array>

namespace sluice::script {
namespace {

constexpr std::size_t longest_outlines = 96;
constexpr std::size_t most_known = 1024;

bool reads_more(std::string_view body, const RecordReads& reads) {
  constexpr std::array others{"offset", "partition", "timestamp", "keySize", "valueSize"};
  return reads.headers || reads.key.text || reads.value.text ||
         std::ranges::any_of(others, [&](const char* name) { return body.contains(name); });
}

}  // namespace

ScriptVerdictCache::ScriptVerdictCache(std::string_view body, const RecordReads& reads)
    : active_(!reads_more(body, reads)) {}

std::optional<bool> ScriptVerdictCache::recall(const Outline& key, const Outline& value) {
  asked_.clear();
  if (!active_) return std::nullopt;
  active_ = ++misses_ <= most_known;
  if (!key.spell(asked_, longest_outlines) || !value.spell(asked_, longest_outlines)) {
    asked_.clear();
    return std::nullopt;
  }
  const auto found = known_.find(asked_);
  if (found == known_.end()) return std::nullopt;
  misses_ /= 2;
  return found->second;
}

void ScriptVerdictCache::remember(bool passed) {
  if (!asked_.empty() && known_.size() < most_known) known_.emplace(asked_, passed);
}

}  // namespace sluice::script
