#include "engine/scan/script_stage.h"

#include <algorithm>

namespace sluice::scan {

void ScriptStage::clear() {
  runner_.clear();
  entries_.clear();
  taken_ = asked_ = 0;
  batch_began_ = Clock::now();
  failure_.reset();
}

Result<bool> ScriptStage::take(RecordTrace& trace) {
  const Entry& entry = entries_[taken_++];
  if (failure_ && empty()) return fail(*failure_);
  trace.notes = entry.notes;
  Result<bool> passed = entry.asked;
  if (entry.asked) {
    passed =
        passed_ != nullptr ? std::ranges::binary_search(*passed_, trace.offset) : runner_.verdict();
  }
  if (empty()) {
    const auto took = Clock::now() - batch_began_;
    if (took > pause_after) most_asked_ = std::max<std::size_t>(asked_ / 2, 1);
    if (took < pause_after / 4 && asked_ == most_asked_) most_asked_ *= 4;
  }
  return passed;
}

}  // namespace sluice::scan
