#include "app/config/background_call.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace sluice::config {
namespace {

std::atomic<unsigned> errands_running = 0;

void exit_past_errands(int status, void* /*unused*/) {
  if (errands_running == 0) return;
  std::ignore = std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace

void run_detached(std::move_only_function<void()> work) {
  std::thread([work = std::move(work)]() mutable {
    ++errands_running;
    work();
    work = nullptr;
    --errands_running;
  }).detach();
}

void leave_errands_behind() {
  // Handlers run newest first, so this comes before those of the libraries that are in use by now.
  ::on_exit(exit_past_errands, nullptr);
}

}  // namespace sluice::config
