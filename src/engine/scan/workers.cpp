#include "engine/scan/workers.h"

#include <algorithm>
#include <chrono>

#include "base/core/exhaustion.h"

namespace sluice::scan {
namespace {

/// How long a thread with no task keeps the buffer that it borrowed for a large batch.
constexpr std::chrono::milliseconds idle_loan_time(100);

std::size_t footprint(const TaskResult& result) {
  return result.rendered.capacity() + result.traces.capacity() * sizeof(RecordTrace);
}

}  // namespace

Workers::Workers(std::vector<std::unique_ptr<TaskRunner>> runners, const Budget& budget,
                 Quota quota, std::function<void()> wake)
    : budget_(budget), quota_(quota), wake_(std::move(wake)), runners_(std::move(runners)) {
  try {
    for (const auto& runner : runners_) threads_.emplace_back([this, &runner] { run(*runner); });
  } catch (...) {
    close();
    throw;
  }
}

Workers::~Workers() { close(); }

void Workers::close() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  for (const auto& runner : runners_) runner->interrupt();
  ready_.notify_all();
}

// Only the calling thread changes the number of slots.
bool Workers::hungry() const {
  return slots_.size() < budget_.tasks_per_thread * (runners_.size() + 1);
}

void Workers::push_back(Task task) { push(std::move(task), false); }
void Workers::push_front(Task task) { push(std::move(task), true); }

void Workers::push(Task task, bool front) {
  Slot slot{std::make_unique<QueuedTask>(std::move(task))};
  {
    const std::lock_guard lock(mutex_);
    if (front) {
      slots_.push_front(std::move(slot));
    } else {
      slots_.push_back(std::move(slot));
    }
  }
  ready_.notify_one();
}

std::unique_ptr<QueuedTask> Workers::take() {
  const std::lock_guard lock(mutex_);
  if (slots_.empty() || slots_.front().state != State::Finished) return nullptr;
  auto work = std::move(slots_.front().work);
  slots_.pop_front();
  if (finished_bytes_ > budget_.finished_bytes) ready_.notify_all();
  finished_bytes_ -= footprint(work->result);
  return work;
}

Result<> Workers::status() {
  const std::lock_guard lock(mutex_);
  if (failure_) return fail(*failure_);
  return {};
}

void Workers::recycle(std::unique_ptr<QueuedTask> work) {
  work->result.loan = {};
  const std::lock_guard lock(mutex_);
  // A buffer that one huge record stretched is not worth keeping.
  const std::size_t largest_spare = std::max(budget_.finished_bytes / 4, 2 * budget_.output_size);
  if (footprint(work->result) <= largest_spare && spares_.size() <= runners_.size()) {
    spares_.push_back(std::move(work->result));
  }
}

Workers::Slot* Workers::claim() {
  const auto slot = std::ranges::find(slots_, State::Waiting, &Slot::state);
  if (slot == slots_.end()) return nullptr;
  if (slot != slots_.begin() && finished_bytes_ > budget_.finished_bytes) return nullptr;
  slot->state = State::Running;
  if (!spares_.empty()) {
    slot->work->result = std::move(spares_.back());
    spares_.pop_back();
  }
  return &*slot;
}

void Workers::run(TaskRunner& runner) {
  try {
    serve(runner);
  } catch (...) {
    // Nothing says what state the runner was left in, so the whole read ends.
    std::unique_lock lock(mutex_);
    failure_ = current_failure();
    lock.unlock();
    wake_();
  }
  runner.give_back();
}

void Workers::serve(TaskRunner& runner) {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    Slot* const slot = claim();
    if (slot == nullptr) {
      if (!runner.borrows()) {
        ready_.wait(lock);
      } else if (ready_.wait_for(lock, idle_loan_time) == std::cv_status::timeout) {
        lock.unlock();
        runner.give_back();
        lock.lock();
      }
      continue;
    }
    QueuedTask& work = *slot->work;
    lock.unlock();
    runner.run(work.task, quota_, work.result);
    work.result.loan.shrink_to(footprint(work.result));
    lock.lock();
    slot->state = State::Finished;
    finished_bytes_ += footprint(work.result);
    if (slot == &slots_.front()) {
      lock.unlock();
      wake_();
      lock.lock();
    }
  }
}

}  // namespace sluice::scan
