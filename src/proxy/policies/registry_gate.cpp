#include "proxy/policies/registry_gate.h"

#include <algorithm>
#include <thread>

namespace sluice::proxy {
namespace {

using namespace std::chrono_literals;

constexpr auto between_turns = 50ms;
constexpr auto longest_queue = 500ms;
constexpr RegistryGate::Clock::duration shortest_pause = 1s;
constexpr RegistryGate::Clock::duration longest_pause = 10s;

}  // namespace

Result<> RegistryGate::await_turn() {
  std::unique_lock lock(mutex_);
  const auto now = Clock::now();
  if (trouble_ && now < trouble_->until) return fail(trouble_->error);
  const auto turn = std::max(now, next_turn_);
  if (turn > now + longest_queue)
    return fail(Fault::Unavailable, "too many questions are waiting for the schema registry");
  next_turn_ = turn + between_turns;
  lock.unlock();
  std::this_thread::sleep_until(turn);
  return {};
}

Result<> RegistryGate::admit() {
  const std::scoped_lock lock(mutex_);
  if (!trouble_) return {};
  if (Clock::now() < trouble_->until) return fail(trouble_->error);
  // This caller finds out whether the registry is back, and the others do not wait for that.
  trouble_->until = Clock::now() + longest_pause;
  return {};
}

Result<> RegistryGate::note(const Error* error, Clock::time_point began) {
  const std::scoped_lock lock(mutex_);
  trouble_.reset();
  if (error == nullptr) return {};
  const auto now = Clock::now();
  trouble_ = Trouble{{Fault::Unavailable, error->message},
                     now + std::clamp(2 * (now - began), shortest_pause, longest_pause)};
  return fail(trouble_->error);
}

}  // namespace sluice::proxy
