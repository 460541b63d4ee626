#pragma once

#include <chrono>
#include <functional>

namespace sluice::proxy {

using Clock = std::chrono::steady_clock;

/// Runs tasks on the thread of one connection. Any thread may call it, also after the connection
/// has ended.
///
/// Tasks share that thread with other connections, so they must be quick. One that throws closes
/// its connection. Once the connection has ended, none runs, so a task may use its filter freely.
class Executor {
 public:
  using Task = std::move_only_function<void()>;

  virtual ~Executor() = default;

  /// Tasks run in the order posted, and never inside this call.
  virtual void post(Task task) = 0;
  virtual void after(Clock::duration delay, Task task) = 0;

  /// Whether the caller is on the connection's thread.
  [[nodiscard]] virtual bool on_thread() const = 0;
  [[nodiscard]] virtual Clock::time_point now() const = 0;
};

}  // namespace sluice::proxy
