#include "scan/script_stage.h"

#include <algorithm>

namespace sluice::scan {

void ScriptStage::clear() {
  runner_.clear();
  entries_.clear();
  taken_ = 0;
  failure_.reset();
}

Result<bool> ScriptStage::take(Trace& trace) {
  const Entry& entry = entries_[taken_++];
  if (failure_ && empty()) return fail(*failure_);
  trace.remarks = entry.remarks;
  if (!entry.asked) return false;
  return passed_ != nullptr ? std::ranges::binary_search(*passed_, trace.offset)
                            : runner_.verdict();
}

}  // namespace sluice::scan
