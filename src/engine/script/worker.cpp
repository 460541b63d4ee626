#include "engine/script/worker.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <new>

#include "engine/script/channel.h"
#include "engine/script/engine.h"
#include "engine/script/sandbox.h"

namespace sluice::script {
namespace {

/// A timer sends the answers so far this often, so that the parent knows which record is taking
/// long even when the engine is deep in one operation.
constexpr suseconds_t report_microseconds = 20'000;

// Shared with the timer's handler.
std::array<char, channel::most_records> answers;
std::atomic<std::size_t> answered = 0;
std::atomic<std::size_t> reported = 0;

void send(Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(0, bytes.data(), bytes.size());
    if (count <= 0) ::_exit(0);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void receive(char* into, std::size_t size) {
  for (const char* const end = into + size; into != end;) {
    const ssize_t count = ::read(0, into, static_cast<std::size_t>(end - into));
    if (count <= 0) ::_exit(0);
    into += count;
  }
}

Bytes receive(Buffer& buffer) {
  channel::Length length = 0;
  receive(reinterpret_cast<char*>(&length), sizeof length);
  buffer.reserve(length);
  receive(buffer.data(), length);
  return {buffer.data(), length};
}

void report(int /*signal*/ = 0) {
  const int earlier = errno;
  const std::size_t end = answered;
  send({answers.data() + reported.exchange(end), answers.data() + end});
  errno = earlier;
}

void set_timer(suseconds_t microseconds) {
  const itimerval timer{.it_interval = {0, microseconds}, .it_value = {0, microseconds}};
  ::setitimer(ITIMER_REAL, &timer, nullptr);
}

void finish_batch() {
  set_timer(0);
  report();
  answered = reported = 0;
}

[[noreturn]] void abandon(const Error& error) {
  finish_batch();
  send(Bytes(std::array{channel::failed, static_cast<char>(error.fault)}));
  send(Bytes(error.message).substr(0, channel::longest_message));
  ::_exit(0);
}

/// The timer sends the answers so far. A crash does too before it ends the process, so that the
/// parent blames the right record.
void report_on_signals() {
  static std::array<char, 64 * kib> stack;
  const stack_t spare{.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  ::sigaltstack(&spare, nullptr);
  struct sigaction action{};
  action.sa_handler = report;
  ::sigfillset(&action.sa_mask);
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGALRM, &action, nullptr);
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) ::sigaction(signal, &action, nullptr);
}

Result<> serve() {
  // Otherwise process lists show it as "exe".
  ::prctl(PR_SET_NAME, "sluice-script");
  // So that a script gives the same answers on every machine.
  ::setenv("TZ", "UTC0", 1);
  ::tzset();
  report_on_signals();
  rlimit limit{};
  ::getrlimit(RLIMIT_STACK, &limit);
  const auto stack = std::min<std::size_t>(max_stack, limit.rlim_max / 2);
  SLUICE_TRY(enter_sandbox());

  Buffer buffer;
  Engine engine = SLUICE_TRY(Engine::compile(std::string(receive(buffer)), abandon, stack));
  send({&channel::yes, 1});
  for (;; finish_batch()) {
    Bytes batch = receive(buffer);
    set_timer(report_microseconds);
    for (std::size_t count = 0; !batch.empty();
         answered.store(++count, std::memory_order_release)) {
      answers.at(count) = SLUICE_TRY(engine.run(take_record(batch))) ? channel::yes : channel::no;
    }
  }
}

}  // namespace

void serve_if_worker(int argc, char** argv) {
  if (argc != 2 || argv[1] != channel::worker_argument) return;
  try {
    abandon(serve().error());
  } catch (const std::bad_alloc&) {
    abandon(out_of_memory());
  }
}

}  // namespace sluice::script
