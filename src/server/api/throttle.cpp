#include "server/api/throttle.h"

#include <algorithm>

#include "net/core/network.h"
#include "server/store/accounts_secrets.h"

namespace sluice::server {
namespace {

using namespace std::chrono_literals;

struct Pace {
  int in_hand;
  std::chrono::seconds to_earn_one;
};

/// The buckets' sizes and rates, in the order of `keys_of`: the pair, the address, the name.
constexpr std::array<Pace, 3> paces{{{5, 30s}, {30, 2s}, {20, 10s}}};
constexpr auto sweep_interval = 10s;

}  // namespace

Throttle::Throttle(std::size_t capacity) : capacity_(capacity), secret_(store::random_secret()) {}

Throttle::Keys Throttle::keys_of(std::string_view name, const std::string& address) const {
  const std::string who = store::digest(name, secret_);
  const std::string where = net::site_of(address);
  return {"both " + who + where, "address " + where, "name " + who};
}

std::optional<std::chrono::seconds> Throttle::charge(std::string_view name,
                                                     const std::string& address,
                                                     Clock::time_point now) {
  const Keys keys = keys_of(name, address);
  const std::scoped_lock lock(mutex_);
  if (now >= next_sweep_) {
    std::erase_if(clear_at_, [&](const auto& count) { return count.second <= now; });
    next_sweep_ = now + sweep_interval;
  }

  Clock::time_point ready = now;
  std::size_t needed = clear_at_.size();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto count = clear_at_.find(keys[i]);
    if (count == clear_at_.end())
      ++needed;
    else
      ready = std::max(ready, count->second - (paces[i].in_hand - 1) * paces[i].to_earn_one);
  }
  if (needed > capacity_) ready = std::max(ready, next_sweep_);
  if (ready > now) return std::chrono::ceil<std::chrono::seconds>(ready - now);

  for (std::size_t i = 0; i < keys.size(); ++i) {
    Clock::time_point& clear_at = clear_at_[keys[i]];
    clear_at = std::max(clear_at, now) + paces[i].to_earn_one;
  }
  return std::nullopt;
}

void Throttle::refund(std::string_view name, const std::string& address) {
  const Keys keys = keys_of(name, address);
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto count = clear_at_.find(keys[i]);
    if (count != clear_at_.end()) count->second -= paces[i].to_earn_one;
  }
}

}  // namespace sluice::server
