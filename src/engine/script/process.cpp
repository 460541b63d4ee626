#include "engine/script/process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <future>

#include "base/core/exhaustion.h"
#include "base/core/strings.h"
#include "base/text/printable.h"
#include "engine/script/channel.h"
#include "engine/script/limits.h"

namespace sluice::script {
namespace {

/// Time is counted in waits, so that none passes while the parent is suspended.
constexpr std::chrono::milliseconds slice{100};
/// The time limit for a record, plus one wait for answers that the worker has yet to report.
constexpr int record_slices = (max_time / slice) + 1;

std::unexpected<Error> cannot_start(int cause) {
  return fail(Fault::Unavailable, "scripts cannot run here, as a worker cannot be started: {}",
              ascii_lower(std::strerror(cause)));
}

/// Starts this program again with `channel` as its descriptor 0 and an empty environment. In a
/// process group of its own, it does not hear a Ctrl-C that is meant for its parent.
Result<pid_t> spawn(const net::Descriptor& channel) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, channel.get(), 0);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t none;
  ::sigemptyset(&none);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::string name = "sluice";
  std::string role(channel::worker_argument);
  char* const arguments[] = {name.data(), role.data(), nullptr};
  char* const environment[] = {nullptr};
  pid_t id = 0;
  const int cause =
      ::posix_spawn(&id, "/proc/self/exe", &actions, &attributes, arguments, environment);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) return cannot_start(cause);
  return id;
}

/// Spawns the worker from the calling thread, which then waits to be stopped.
void be_parent(const std::stop_token& stop, const net::Descriptor& channel,
               std::promise<Result<pid_t>> spawned) {
  spawned.set_value(or_failure([&] { return spawn(channel); }));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, stop, [] { return false; });
}

/// Kills the process if it still runs, and gives its status.
int reap(pid_t id) {
  int status = 0;
  ::kill(id, SIGKILL);
  while (::waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

Result<std::unique_ptr<Process>> Process::start(const std::string& body,
                                                const std::atomic<bool>& stop) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return cannot_start(errno);
  net::Descriptor ours(ends[0]);
  std::jthread parent;
  const pid_t id = SLUICE_TRY([&] {
    const net::Descriptor theirs(ends[1]);
    std::promise<Result<pid_t>> promise;
    auto spawned = promise.get_future();
    parent = std::jthread(be_parent, std::cref(theirs), std::move(promise));
    return spawned.get();
  }());
  auto process = std::make_unique<Process>(id, std::move(parent), std::move(ours), stop);
  SLUICE_TRY(process->send(body));
  SLUICE_TRY(process->answer());
  return process;
}

Process::~Process() {
  if (id_ != 0) reap(id_);
}

Result<> Process::send(Bytes message) {
  const channel::Length length = message.size();
  for (Bytes left : {Bytes(reinterpret_cast<const char*>(&length), sizeof length), message}) {
    while (!left.empty()) {
      const ssize_t count =
          ::send(channel_.get(), left.data(), left.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (count >= 0) {
        left.remove_prefix(static_cast<std::size_t>(count));
      } else if (errno == EAGAIN) {
        SLUICE_TRY(await(POLLOUT, record_slices));
      } else {
        // The worker is gone, and `answer` finds out why.
        return {};
      }
    }
  }
  return {};
}

Result<bool> Process::answer() {
  const char byte = SLUICE_TRY(next_byte(record_slices));
  if (byte == channel::yes || byte == channel::no) [[likely]]
    return byte == channel::yes;
  return fail(byte == channel::failed ? read_failure() : death());
}

bool Process::skip(std::size_t count) {
  for (; count > 0; --count) {
    const char byte = next_byte(1).value_or(channel::failed);
    if (byte != channel::yes && byte != channel::no) return false;
    // Only one wait is allowed for them all.
    if (unread_.empty() && count > 1) return false;
  }
  return true;
}

Result<> Process::await(short events, int slices) {
  while (slices > 0) {
    if (stop_.load(std::memory_order_relaxed)) return fail(Fault::Cancelled, "cancelled");
    pollfd entry{.fd = channel_.get(), .events = events};
    const int ready = ::poll(&entry, 1, static_cast<int>(slice.count()));
    if (ready > 0) return {};
    if (ready == 0 || errno != EINTR) --slices;
  }
  return fail(Fault::Limit, "the script ran for more than {} seconds", max_time.count());
}

Result<char> Process::next_byte(int slices) {
  if (unread_.empty()) [[unlikely]] {
    SLUICE_TRY(await(POLLIN, slices));
    const ssize_t count = ::recv(channel_.get(), buffer_.data(), buffer_.size(), MSG_DONTWAIT);
    if (count <= 0) return fail(death());
    unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
  }
  const char byte = unread_.front();
  unread_.remove_prefix(1);
  return byte;
}

Error Process::read_failure() {
  const auto told = static_cast<Fault>(next_byte(record_slices).value_or(0));
  std::string message;
  for (Result<char> byte;
       message.size() < channel::longest_message && (byte = next_byte(record_slices));) {
    message += *byte;
  }
  // Other faults mean things to a read that a worker has no say in.
  Error error{told == Fault::Limit || told == Fault::Unavailable ? told : Fault::Invalid};
  text::append_printable(error.message, message);
  return error;
}

Error Process::death() {
  const int status = id_ != 0 ? reap(std::exchange(id_, 0)) : 0;
  return {Fault::Unavailable,
          WIFSIGNALED(status)
              ? formatted("the script's worker died of signal {}", WTERMSIG(status))
              : formatted("the script's worker ended with status {}", WEXITSTATUS(status))};
}

}  // namespace sluice::script
