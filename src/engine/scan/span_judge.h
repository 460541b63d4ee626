#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/index/needs.h"
#include "engine/index/span_file.h"
#include "engine/scan/inspector.h"
#include "engine/scan/plan.h"
#include "sluice/result.h"

namespace sluice::scan {

/// Decides which spans of an index a read of one topic can do without: those in which it would
/// neither find a record nor have anything to warn of. Its arguments have to outlive it.
class SpanJudge {
 public:
  enum class Verdict { Scan, Skip, LacksKey };

  SpanJudge(const ReadRequest& request, const ScanSettings& settings, const PlannedTopic& topic);

  /// Whether the search has a need that an index of `fields` would have. See `Binding::fields`.
  [[nodiscard]] bool has_needs_in(std::span<const std::string> fields) const;

  /// Call it before `judge` for each file. `fields` are those of its index.
  Result<> turn_to(const index::SpanFile& file, std::span<const std::string> fields);

  Result<Verdict> judge(index::SpanFile& file, std::size_t number);

 private:
  /// Whether a scan of the span would have nothing to report as unsearched.
  [[nodiscard]] bool is_searchable(const index::IndexedSpan& span) const;

  const ReadRequest& request_;
  const ScanSettings& settings_;
  const PlannedTopic& topic_;
  const FormatInspector inspector_;
  const std::vector<index::Need> of_filter_;
  /// Those that the current file has.
  std::vector<index::Need> needs_;
  index::Need of_key_;
};

}  // namespace sluice::scan
