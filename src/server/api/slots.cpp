#include "server/api/slots.h"

#include <algorithm>
#include <utility>

#include "base/core/memory_cap.h"
#include "base/core/memory_pool.h"
#include "engine/script/limits.h"

namespace sluice::server {
namespace {

using namespace std::chrono_literals;

/// A read gains nothing from more.
constexpr std::size_t largest_loan = 128 * mib;
/// How long an idle read has to give its script slot up.
constexpr auto yield_time = 5s;

}  // namespace

Slots::Slot::Slot(Slots& slots, std::string user, std::size_t own, std::size_t lent)
    : slots_(slots), user_(std::move(user)), own_(own), lent_(lent) {}

Slots::Slot::~Slot() {
  const std::scoped_lock lock(slots_.mutex_);
  slots_.taken_.remove(this);
}

Result<std::shared_ptr<script::Admission>> Slots::Slot::admit_script() {
  std::unique_lock lock(slots_.mutex_);
  const auto give_back = [this](script::Admission* held) {
    const std::scoped_lock giving(slots_.mutex_);
    std::default_delete<script::Admission>()(held);
    runs_script_ = false;
    slots_.freed_.notify_one();
  };
  const auto deadline = std::chrono::steady_clock::now() + yield_time;
  for (;;) {
    auto admission = script::Admission::ask();
    if (admission) {
      runs_script_ = true;
      lock.unlock();
      auto held = std::make_unique<script::Admission>(*std::move(admission));
      return std::shared_ptr<script::Admission>(held.release(), give_back);
    }
    const auto idle = std::ranges::find_if(slots_.taken_, [](const Slot* slot) {
      return slot->runs_script_ && slot->idle_ && !slot->asked_to_yield_;
    });
    const bool all_taken =
        std::ranges::count(slots_.taken_, true, &Slot::runs_script_) >= script::max_reads;
    if (!all_taken || idle == slots_.taken_.end()) return fail(admission.error());
    (*idle)->asked_to_yield_ = true;
    if (slots_.freed_.wait_until(lock, deadline) == std::cv_status::timeout)
      return fail(admission.error());
  }
}

std::expected<std::unique_ptr<Slots::Slot>, Problem> Slots::take(const std::string& user,
                                                                 const ServerLimits& limits,
                                                                 Need need) {
  const std::scoped_lock lock(mutex_);
  if (std::cmp_greater_equal(std::ranges::count(taken_, user, &Slot::user_),
                             limits.reads_per_user)) {
    return std::unexpected(
        Problem{.status = 429,
                .code = "too-many",
                .detail = formatted(
                    "you have {} reads running, which is the most for one user: stop one, or wait",
                    limits.reads_per_user),
                .retry_after = 1s});
  }
  if (taken_.size() >= limits.reads) {
    return std::unexpected(Problem{
        .status = 503,
        .code = "busy",
        .detail =
            formatted("the server is running {} reads, which is its most: try again in a moment",
                      limits.reads),
        .retry_after = 1s});
  }
  // Large batches may take as much again, and the rest of the process needs room too.
  static const std::size_t most = memory_cap() / 3;
  const std::size_t memory = std::min(limits.memory, most);
  // Resized with each slot, so that the pool follows a reload.
  LargeBatchMemory::shared().resize(memory);
  const std::size_t half = memory / 2;
  std::size_t spare = half;
  for (const Slot* slot : taken_) spare -= std::min(spare, slot->lent_);
  const std::size_t lent = need == Need::Much ? std::min(spare / 2, largest_loan) : 0;
  auto slot = std::make_unique<Slot>(*this, user, half / limits.reads, lent);
  taken_.push_back(slot.get());
  return slot;
}

Slots::Use Slots::use() const {
  const std::scoped_lock lock(mutex_);
  Use use{.slots = taken_.size()};
  for (const Slot* slot : taken_) use.memory += slot->memory();
  return use;
}

}  // namespace sluice::server
