#pragma once

#include <functional>
#include <memory>

#include "base/core/timestamp.h"
#include "sluice/result.h"

namespace sluice::net {

/// What a socket has to be ready for.
enum class Readiness { Read, Write };

/// Asio's event loop, on a thread of its own. That thread, and those it starts, get no SIGPIPE.
class Loop {
 public:
  static Result<std::unique_ptr<Loop>> start();
  ~Loop();

  /// Any thread may post. Work that has not run by `stop` never does.
  void post(std::move_only_function<void()> work);
  void after(Clock::duration delay, std::move_only_function<void()> work);

  [[nodiscard]] bool on_thread() const;

  /// Waits for the thread to end. The caller may then touch what the loop did.
  void stop();

 private:
  friend class Duplex;
  friend class Watch;
  struct State;

  Loop();

  std::unique_ptr<State> state_;
};

/// Wakes the owner of a socket, once for each wait that it asks for. For the loop's thread alone.
/// `wake` may destroy it. It has to go before its loop does, and before the socket is closed.
class Watch {
 public:
  Watch(Loop& loop, int socket, std::function<void()> wake);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  /// Waits for the socket or the deadline, in place of any earlier wait.
  void until(Readiness need, Clock::time_point deadline);
  /// Waits for the deadline alone, in place of any earlier wait.
  void until(Clock::time_point deadline);

  void cancel();

 private:
  struct State;

  std::shared_ptr<State> state_;
};

/// Wakes the owner of a socket, which may wait to read and to write at once, with no deadline. For
/// the loop's thread alone. It has to go before its loop does, and before the socket is closed.
class Duplex {
 public:
  Duplex(Loop& loop, int socket, std::function<void(Readiness)> wake);
  Duplex(const Duplex&) = delete;
  Duplex& operator=(const Duplex&) = delete;
  ~Duplex();

  /// Asks for one call of `wake`. Does nothing if a wait for `need` is already under way.
  void await(Readiness need);

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace sluice::net
