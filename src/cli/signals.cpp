#include "cli/signals.h"

#include <atomic>
#include <csignal>

namespace sluice::cli {
namespace {

std::atomic<int> caught = 0;

void note_first(int signal) {
  struct sigaction action{};
  action.sa_handler = [](int number) { caught = number; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_signals() {
  note_first(SIGINT);
  note_first(SIGTERM);
}

void catch_hangup() {
  struct sigaction present{};
  sigaction(SIGHUP, nullptr, &present);
  if (present.sa_handler != SIG_IGN) note_first(SIGHUP);
}

int caught_signal() { return caught; }

}  // namespace sluice::cli
