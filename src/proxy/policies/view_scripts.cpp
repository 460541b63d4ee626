#include "proxy/policies/view_scripts.h"

#include <chrono>

#include "base/core/cores.h"
#include "engine/script/admission.h"

namespace sluice::proxy {

Result<ScriptWorkers::Loan> ScriptWorkers::borrow() {
  constexpr std::chrono::seconds patience{2};
  static const std::size_t most = usable_cores();
  std::unique_lock lock(mutex_);
  if (idle_.empty() && all_.size() < most) {
    const auto admission = script::Admission::ask();
    if (!admission && all_.empty()) return fail(admission.error());
    if (admission && all_.size() < admission->workers()) {
      idle_.push_back(all_.emplace_back(std::make_unique<script::Runner>(script_, never_)).get());
    }
  }
  if (!returned_.wait_for(lock, patience, [this] { return !idle_.empty(); })) {
    return fail(Fault::Unavailable, "all of the script's workers are busy");
  }
  script::Runner* const runner = idle_.back();
  idle_.pop_back();
  return Loan(runner, [this](script::Runner* used) {
    used->clear();
    const std::scoped_lock returning(mutex_);
    idle_.push_back(used);
    returned_.notify_one();
  });
}

}  // namespace sluice::proxy
