#include "net/core/loop.h"

#include <array>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <csignal>
#include <thread>

#include "base/core/exhaustion.h"

namespace sluice::net {
namespace {

namespace asio = boost::asio;
using Executor = asio::io_context::executor_type;
using Socket = asio::posix::basic_stream_descriptor<Executor>;
using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>;

/// OpenSSL writes to a socket without MSG_NOSIGNAL.
void block_broken_pipe() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

struct Loop::State {
  asio::io_context context{1};
  asio::executor_work_guard<Executor> busy{context.get_executor()};
  /// Has Asio open its own descriptors now, while a failure can be reported.
  Timer first{context.get_executor()};
  std::thread thread;
};

Loop::Loop() : state_(std::make_unique<State>()) {
  state_->thread = std::thread([&context = state_->context] {
    block_broken_pipe();
    outlast_exhaustion([&] { context.run(); });
  });
}

Result<std::unique_ptr<Loop>> Loop::start() {
  try {
    return std::unique_ptr<Loop>(new Loop());
  } catch (const std::runtime_error& failure) {
    return fail(Fault::Io, "cannot start the event loop: {}", failure.what());
  }
}

Loop::~Loop() { stop(); }

void Loop::post(std::move_only_function<void()> work) {
  asio::post(state_->context, std::move(work));
}

void Loop::after(Clock::duration delay, std::move_only_function<void()> work) {
  auto timer = std::make_shared<Timer>(state_->context.get_executor(), delay);
  timer->async_wait(
      [timer, work = std::move(work)](const boost::system::error_code&) mutable { work(); });
}

bool Loop::on_thread() const { return state_->context.get_executor().running_in_this_thread(); }

void Loop::stop() {
  state_->context.stop();
  if (state_->thread.joinable()) state_->thread.join();
}

struct Watch::State {
  Socket socket;
  Timer timer;
  std::function<void()> wake;
  /// Tells the present wait from one that had already completed when it was cancelled.
  std::uint64_t turn = 0;

  void cancel() {
    ++turn;
    socket.cancel();
    timer.cancel();
  }

  static auto completion(const std::shared_ptr<State>& state) {
    return [state, mine = state->turn](const boost::system::error_code&) {
      if (state->turn != mine) return;
      state->cancel();
      state->wake();
    };
  }
};

Watch::Watch(Loop& loop, int socket, std::function<void()> wake) {
  const Executor executor = loop.state_->context.get_executor();
  state_ = std::make_shared<State>(Socket(executor), Timer(executor), std::move(wake));
  state_->socket.assign(socket);
}

// NOLINTNEXTLINE(bugprone-exception-escape): Asio throws only for a socket that is not open.
Watch::~Watch() {
  cancel();
  state_->socket.release();
}

void Watch::until(Readiness need, Clock::time_point deadline) {
  until(deadline);
  state_->socket.async_wait(need == Readiness::Read ? Socket::wait_read : Socket::wait_write,
                            State::completion(state_));
}

void Watch::until(Clock::time_point deadline) {
  cancel();
  state_->timer.expires_at(deadline);
  state_->timer.async_wait(State::completion(state_));
}

void Watch::cancel() { state_->cancel(); }

struct Duplex::State {
  Socket socket;
  std::function<void(Readiness)> wake;
  std::array<bool, 2> waiting{};
};

Duplex::Duplex(Loop& loop, int socket, std::function<void(Readiness)> wake)
    : state_(
          std::make_shared<State>(Socket(loop.state_->context.get_executor()), std::move(wake))) {
  state_->socket.assign(socket);
}

// NOLINTNEXTLINE(bugprone-exception-escape): Asio throws only for a socket that is not open.
Duplex::~Duplex() { state_->socket.release(); }

void Duplex::await(Readiness need) {
  if (std::exchange(state_->waiting[std::to_underlying(need)], true)) return;
  state_->socket.async_wait(need == Readiness::Read ? Socket::wait_read : Socket::wait_write,
                            [state = state_, need](const boost::system::error_code&) {
                              state->waiting[std::to_underlying(need)] = false;
                              if (state->socket.is_open()) state->wake(need);
                            });
}

}  // namespace sluice::net
