#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include "base/core/bytes.h"
#include "net/core/descriptor.h"
#include "sluice/result.h"

namespace sluice::script {

/// A script's worker process, as its parent sees it. Nothing that the worker sends is trusted. It
/// is killed when this object or the parent ends, and is of no use after a failure. For one thread.
class Process {
 public:
  /// Returns once the worker is confined and has compiled `body`. Setting `stop` ends any wait,
  /// with `Fault::Cancelled`.
  static Result<std::unique_ptr<Process>> start(const std::string& body,
                                                const std::atomic<bool>& stop);

  Process(pid_t id, std::jthread parent, net::Descriptor channel, const std::atomic<bool>& stop)
      : id_(id), parent_(std::move(parent)), channel_(std::move(channel)), stop_(stop) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  Result<> send(Bytes message);

  /// The next answer. It fails when the worker takes more than `max_time` over it.
  Result<bool> answer();

  /// Reads and drops `count` answers, if they come at once.
  bool skip(std::size_t count);

 private:
  /// Waits until the channel is ready for `events`, for at most `slices` tenths of a second.
  Result<> await(short events, int slices);
  Result<char> next_byte(int slices);
  Error read_failure();
  Error death();

  pid_t id_;
  /// The kernel kills a worker when the thread that spawned it ends, so this one does nothing else.
  std::jthread parent_;
  net::Descriptor channel_;
  const std::atomic<bool>& stop_;
  std::array<char, 4096> buffer_{};
  Bytes unread_;
};

}  // namespace sluice::script
