#include "server/api/anonymous_refusals.h"

#include <algorithm>
#include <utility>

#include "access/audit_entry.h"
#include "base/core/exhaustion.h"
#include "base/logging/log.h"

namespace sluice::server {
namespace {

using namespace std::chrono_literals;

constexpr int allowance = 200;
constexpr auto refill_time = 1s;
/// The least time between two rounds of entries.
constexpr auto round_time = 5s;
/// Past this many counts in a round, addresses are not told apart.
constexpr std::size_t most_counts = 20;

}  // namespace

AnonymousRefusals::AnonymousRefusals(store::Store& store)
    : store_(store), thread_([this](const std::stop_token& stop) {
        outlast_exhaustion([&] { record_counts(stop); });
      }) {}

bool AnonymousRefusals::take_allowance() {
  const std::scoped_lock lock(mutex_);
  const auto now = Clock::now();
  if (refilled_ >= now + allowance * refill_time) return false;
  refilled_ = std::max(refilled_, now) + refill_time;
  return true;
}

void AnonymousRefusals::count(const std::string& address, std::string_view action,
                              const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  Counts::key_type key{address, action, reason};
  if (counts_.size() >= most_counts && !counts_.contains(key)) std::get<0>(key).clear();
  ++counts_[key];
  changed_.notify_one();
}

void AnonymousRefusals::record_counts(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !counts_.empty(); })) {
    const Counts counts = std::exchange(counts_, {});
    lock.unlock();
    for (const auto& [key, times] : counts) {
      const auto& [address, action, reason] = key;
      access::AuditEntry entry{.address = address,
                               .action = action,
                               .outcome = access::AuditEntry::Outcome::Refused,
                               .reason = reason};
      entry.details.add("times", times);
      if (const auto id = store_.record(entry); !id) {
        logging::error("the audit trail cannot be written: " + id.error().message);
        break;
      }
    }
    lock.lock();
    changed_.wait_for(lock, stop, round_time, [] { return false; });
  }
}

}  // namespace sluice::server
