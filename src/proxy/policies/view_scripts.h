#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/script/script.h"

namespace sluice::proxy {

/// The worker processes of one view's script, for all of its topics and clients: at most one for
/// each core, and only as many as there is memory for. Any thread may call it.
class ScriptWorkers {
 public:
  /// A borrowed worker, which returns to the pool when this is destroyed.
  using Loan = std::unique_ptr<script::Runner, std::function<void(script::Runner*)>>;

  explicit ScriptWorkers(std::shared_ptr<const script::Script> script)
      : script_(std::move(script)) {}

  /// Waits a little for a worker if all are busy. A failure is `Fault::Unavailable`.
  Result<Loan> borrow();

 private:
  const std::shared_ptr<const script::Script> script_;
  const std::atomic<bool> never_ = false;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<script::Runner>> all_;
  std::vector<script::Runner*> idle_;
};

}  // namespace sluice::proxy
