#include "cli/signals.h"

#include <atomic>
#include <csignal>

namespace sluice::cli {
namespace {

std::atomic<int> caught = 0;

}  // namespace

void catch_signals() {
  struct sigaction action{};
  action.sa_handler = [](int number) { caught = number; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

int caught_signal() { return caught; }

}  // namespace sluice::cli
