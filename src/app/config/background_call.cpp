#include "app/config/background_call.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace sluice::config {
namespace {

std::atomic<unsigned> calls_running = 0;

void exit_if_calls_run(int status, void* /*unused*/) {
  if (calls_running == 0) return;
  std::ignore = std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace

void run_detached(std::move_only_function<void()> work) {
  std::thread([work = std::move(work)]() mutable {
    ++calls_running;
    work();
    work = nullptr;
    --calls_running;
  }).detach();
}

void abandon_background_calls_at_exit() {
  // Handlers run newest first, so this comes before those of the libraries that are in use by now.
  ::on_exit(exit_if_calls_run, nullptr);
}

}  // namespace sluice::config
