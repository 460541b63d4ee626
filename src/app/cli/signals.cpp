#include "app/cli/signals.h"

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

sigset_t set_of(std::initializer_list<int> numbers) {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int number : numbers) ::sigaddset(&signals, number);
  return signals;
}

sigset_t held_signals() { return set_of({SIGHUP, SIGINT, SIGTERM}); }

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

void hold_signals() {
  // Script workers do not inherit this: they are spawned with a signal mask of their own.
  const sigset_t held = held_signals();
  ::pthread_sigmask(SIG_BLOCK, &held, nullptr);
}

void wait_for_stop(const std::function<void()>& reload) {
  const sigset_t held = held_signals();
  for (int number = 0; ::sigwait(&held, &number) == 0 && number == SIGHUP;) reload();
  const sigset_t interrupt = set_of({SIGINT});
  ::pthread_sigmask(SIG_UNBLOCK, &interrupt, nullptr);
}

}  // namespace sluice::cli
