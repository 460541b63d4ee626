#pragma once

#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "sluice/proxy/executor.h"

namespace sluice::proxy {

/// The value of a `Later` that has none to give.
struct Done {};

template <typename T>
class Promise;

namespace detail {

/// The state that a `Later` shares with its promise or coroutine. Only the connection's thread
/// touches it.
template <typename T>
struct Outcome {
  void announce() {
    if (auto waiter = std::exchange(next, nullptr)) waiter();
  }

  std::optional<T> value;
  std::exception_ptr failure;
  std::move_only_function<void()> next;
};

}  // namespace detail

/// A value that is ready, or will be, or has failed. It belongs to its connection's thread.
///
/// A `T` converts to one that is ready, with no allocation. A coroutine may return one, and may
/// `co_await` others: it starts at once, and always resumes on the connection's thread. A `Promise`
/// makes one for any thread to complete.
///
/// Destroying a `Later` destroys its coroutine, so keep it for as long as that should run.
template <typename T>
class [[nodiscard]] Later {
 public:
  struct promise_type;

  Later(T value) : ready_(std::move(value)) {}

  Later(Later&& other) noexcept
      : ready_(std::exchange(other.ready_, std::nullopt)),
        outcome_(std::move(other.outcome_)),
        coroutine_(std::exchange(other.coroutine_, nullptr)) {}
  Later& operator=(Later&& other) noexcept {
    std::swap(ready_, other.ready_);
    std::swap(outcome_, other.outcome_);
    std::swap(coroutine_, other.coroutine_);
    return *this;
  }
  ~Later() {
    if (outcome_) outcome_->next = nullptr;
    if (coroutine_) coroutine_.destroy();
  }

  /// Whether it has its value, or has failed.
  [[nodiscard]] bool ready() const { return !outcome_ || outcome_->value || outcome_->failure; }

  /// Once ready, gives the value up, or throws the failure.
  T take() {
    if (!ready()) throw std::logic_error("a value was taken before it was ready");
    if (!outcome_ && !ready_) throw std::logic_error("a value was taken twice");
    if (!outcome_) return *std::exchange(ready_, std::nullopt);
    if (outcome_->failure) std::rethrow_exception(outcome_->failure);
    return *std::move(std::exchange(outcome_, nullptr)->value);
  }

  /// Calls `next` once this is ready, which it must not be yet. Only one function may wait at a
  /// time.
  void when_ready(std::move_only_function<void()> next) {
    if (ready() || outcome_->next) throw std::logic_error("a value is ready, or already awaited");
    outcome_->next = std::move(next);
  }

  /// What `step` makes of the value, on the connection's thread. A failure skips it.
  template <typename Step>
  Later<std::invoke_result_t<Step&, T>> then(Step step) && {
    return chained(std::move(*this), std::move(step));
  }

  bool await_ready() const { return ready(); }
  void await_suspend(std::coroutine_handle<> waiter) {
    when_ready([waiter] { waiter.resume(); });
  }
  T await_resume() { return take(); }

 private:
  friend class Promise<T>;
  using Shared = std::shared_ptr<detail::Outcome<T>>;

  Later(Shared outcome, std::coroutine_handle<> coroutine)
      : outcome_(std::move(outcome)), coroutine_(coroutine) {}

  template <typename Step>
  static Later<std::invoke_result_t<Step&, T>> chained(Later first, Step step) {
    co_return step(co_await std::move(first));
  }

  std::optional<T> ready_;
  Shared outcome_;
  std::coroutine_handle<> coroutine_;
};

template <typename T>
struct Later<T>::promise_type {
  struct Announce : std::suspend_always {
    /// The waiter may destroy the coroutine, so the outcome is held from outside it.
    void await_suspend(std::coroutine_handle<promise_type> ended) const noexcept {
      const Shared held = ended.promise().outcome;
      held->announce();
    }
  };

  Later get_return_object() {
    return Later(outcome, std::coroutine_handle<promise_type>::from_promise(*this));
  }
  std::suspend_never initial_suspend() noexcept { return {}; }
  Announce final_suspend() noexcept { return {}; }
  void return_value(T value) { outcome->value.emplace(std::move(value)); }
  void unhandled_exception() { outcome->failure = std::current_exception(); }

  /// Anything but a `Later` could resume the coroutine on another thread. Awaiting uses one up, so
  /// a named one takes `std::move`.
  template <typename U>
  Later<U> await_transform(Later<U>&& awaited) {
    return std::move(awaited);
  }

  Shared outcome = std::make_shared<detail::Outcome<T>>();
};

/// Completes a `Later`, once, from any thread. Destroying it first is a failure.
template <typename T>
class Promise {
 public:
  explicit Promise(std::shared_ptr<Executor> executor) : executor_(std::move(executor)) {}
  Promise(Promise&&) noexcept = default;
  Promise& operator=(Promise&& other) noexcept {
    std::swap(executor_, other.executor_);
    std::swap(outcome_, other.outcome_);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): it throws only when memory has run out.
  ~Promise() {
    if (outcome_) fail(std::make_exception_ptr(std::logic_error("it abandoned a promise")));
  }

  /// The `Later` that this completes. Call it once, before the promise is completed or goes to
  /// another thread.
  Later<T> later() { return Later<T>(outcome_, nullptr); }

  void set(T value) {
    complete([value = std::move(value)](detail::Outcome<T>& outcome) mutable {
      outcome.value.emplace(std::move(value));
    });
  }

  void fail(std::exception_ptr failure) {
    complete([failure = std::move(failure)](detail::Outcome<T>& outcome) mutable {
      outcome.failure = std::move(failure);
    });
  }

 private:
  void complete(auto fill) {
    if (!outcome_) return;
    executor_->post([outcome = std::move(outcome_), fill = std::move(fill)]() mutable {
      fill(*outcome);
      outcome->announce();
    });
  }

  std::shared_ptr<Executor> executor_;
  std::shared_ptr<detail::Outcome<T>> outcome_ = std::make_shared<detail::Outcome<T>>();
};

}  // namespace sluice::proxy
