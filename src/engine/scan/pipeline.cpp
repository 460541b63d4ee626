#include "engine/scan/pipeline.h"

#include <algorithm>

#include "base/core/exhaustion.h"
#include "kafka/protocol/batch.h"

namespace sluice::scan {
namespace {

/// What a compressed byte is taken to weigh.
constexpr std::size_t usual_compression = 5;

std::vector<std::unique_ptr<TaskRunner>> repeat(std::size_t times, const auto& make) {
  std::vector<std::unique_ptr<TaskRunner>> runners(times);
  std::ranges::generate(runners, make);
  return runners;
}

}  // namespace

Result<std::unique_ptr<ScanPipeline>> ScanPipeline::open(ReadState& state,
                                                         client::Source& source) try {
  auto pipeline = std::make_unique<ScanPipeline>(state);
  client::FetchOptions options{.isolation = state.plan.settings.isolation,
                               .follow = state.plan.settings.follow,
                               .max_rate = state.request.search.max_rate,
                               .patience = state.request.search.patience(),
                               .group = state.request.group,
                               .memory = state.budget.fetching,
                               .wake = [self = pipeline.get()] { self->wake(); }};
  for (const PlannedTopic& planned : state.plan.topics) options.topics.push_back(planned.metadata);
  pipeline->fetcher_ = SLUICE_TRY(source.fetcher(std::move(options)));
  return pipeline;
} catch (...) {
  return fail(current_failure());
}

ScanPipeline::ScanPipeline(ReadState& state)
    : state_(state),
      // Going newest first, only the merge knows which records count against the quota.
      workers_(repeat(state.budget.threads, [this] { return make_runner(); }), state.budget,
               state.plan.settings.newest ? Quota{} : state.quota(), [this] { wake(); }) {}

std::unique_ptr<TaskRunner> ScanPipeline::make_runner(MemoryPool::Patience patience) const {
  return std::make_unique<TaskRunner>(state_.request, state_.plan.settings, state_.notes,
                                      state_.renderer(), state_.budget, std::move(patience));
}

void ScanPipeline::start(std::size_t index, OffsetSpan range) {
  const client::JobId id = job_of_part_[index] = ++last_job_;
  go_on(id, jobs_[id] = {.index = index, .unfetched = range, .fetch_to = range.from});
}

void ScanPipeline::go_on(client::JobId id, Job& job) {
  const OffsetSpan& left = job.unfetched;
  if (left.from < job.fetch_to) return;
  end_fetch(job);
  const PlannedPartition& part = state_.plan.parts[job.index];
  const IndexSkip* skip = part.next_skip(left.from);
  if (skip != nullptr && skip->range.from <= left.from && !left.empty()) {
    job.fetch_to = std::min(skip->range.to, left.to);
    add_task(id, job, job.fetch_to).skipped = skip->earliest;
    skip = part.next_skip(left.from);
  }
  if (left.empty()) return;
  job.fetch_to = skip != nullptr ? std::min(skip->range.from, left.to) : left.to;
  job.fetch = ++last_job_;
  job_of_fetch_[last_job_] = id;
  try {
    fetcher_->start(last_job_, part.partition, left.from, job.fetch_to);
  } catch (...) {
    started_ = fail(current_failure());
  }
}

void ScanPipeline::end_fetch(Job& job) {
  if (const auto fetch = std::exchange(job.fetch, std::nullopt)) job_of_fetch_.erase(*fetch);
}

void ScanPipeline::cancel(std::size_t index) {
  const auto entry = job_of_part_.extract(index);
  if (entry.empty()) return;
  Job job = jobs_.extract(entry.mapped()).mapped();
  if (job.fetch) fetcher_->cancel(*job.fetch);
  end_fetch(job);
}

Result<ScanPipeline::Event> ScanPipeline::next(Wait wait) {
  SLUICE_TRY(started_);
  return or_failure([&] { return advance(wait); });
}

Result<ScanPipeline::Event> ScanPipeline::advance(Wait wait) {
  if (current_) workers_.recycle(std::move(current_));
  for (;;) {
    while (workers_.hungry()) {
      if (!backlog_.empty()) {
        if (jobs_.contains(backlog_.front().job)) workers_.push_back(std::move(backlog_.front()));
        backlog_.pop_front();
        continue;
      }
      auto fetched = fetcher_->next();
      if (!fetched) break;
      auto event = accept(*std::move(fetched));
      if (!event || !std::holds_alternative<std::monostate>(*event)) return event;
      if (Clock::now() >= state_.next_check()) break;
    }
    if (auto finished = workers_.take()) {
      current_ = std::move(finished);
      if (QueuedTask* const work = take_finished()) return work;
      current_.reset();
      continue;
    }
    SLUICE_TRY(workers_.status());
    if (wait == Wait::No || Clock::now() >= state_.next_check()) return Event{};
    sleep();
  }
}

QueuedTask* ScanPipeline::take_finished() {
  const Task& task = current_->task;
  const TaskResult& result = current_->result;
  const auto job = jobs_.find(task.job);
  if (job == jobs_.end()) return nullptr;
  if (result.ending == TaskEnd::Full) {
    Task rest = task;
    rest.range.from = result.next;
    workers_.push_front(std::move(rest));
  } else if (result.ending != TaskEnd::Covered || result.next >= job->second.unfetched.to) {
    cancel(task.part_index);
  }
  return current_.get();
}

Result<std::optional<Stop>> ScanPipeline::rerun(QueuedTask& work, Quota quota) try {
  if (!own_runner_) {
    own_runner_ = make_runner([this]() -> Result<> {
      stopped_ = state_.check();
      if (stopped_) return fail(Fault::Cancelled, "the read was stopped");
      return {};
    });
  }
  own_runner_->run_again(work.task, quota, work.result);
  // This thread goes on to wait for the sink.
  own_runner_->give_back();
  return stopped_;
} catch (...) {
  return fail(current_failure());
}

Task& ScanPipeline::add_task(client::JobId id, Job& job, Offset next) {
  OffsetSpan& left = job.unfetched;
  const OffsetSpan range{left.from, std::clamp(next, left.from, job.fetch_to)};
  left.from = range.to;
  return backlog_.emplace_back(&state_.plan.parts[job.index], job.index, id, range);
}

void ScanPipeline::accept(client::JobId id, client::Chunk& chunk) {
  Job& job = jobs_.at(id);
  auto first = chunk.batches.begin();
  do {
    auto last = first;
    Offset next = chunk.next;
    for (std::size_t weight = 0; last != chunk.batches.end(); ++last) {
      const auto batch = wire::parse_batch(*last);
      if (!batch) continue;  // The task runner reports it in its place.
      if (weight >= state_.budget.task_weight) {
        next = batch->header.base_offset;
        break;
      }
      weight +=
          last->size() * (batch->header.codec() == wire::Compression::None ? 1 : usual_compression);
    }
    Task& task = add_task(id, job, next);
    task.batches.assign(first, last);
    task.owner = chunk.owner;
    first = last;
  } while (first != chunk.batches.end());
}

Result<ScanPipeline::Event> ScanPipeline::accept(client::FetchEvent event) {
  if (auto* const assigned = std::get_if<client::Assigned>(&event)) return std::move(*assigned);
  if (auto* const revoked = std::get_if<client::Revoked>(&event)) return std::move(*revoked);
  auto* const chunk = std::get_if<client::Chunk>(&event);
  const auto* const lost = std::get_if<client::Lost>(&event);
  auto* const failed = std::get_if<client::Failed>(&event);
  if (failed != nullptr && !failed->job) return fail(std::move(failed->error));
  const auto known = job_of_fetch_.find(chunk != nullptr  ? chunk->job
                                        : lost != nullptr ? lost->job
                                                          : failed->job.value_or(0));
  if (known == job_of_fetch_.end()) return Event{};
  const client::JobId id = known->second;
  Job& job = jobs_.at(id);
  if (failed != nullptr) {
    end_fetch(job);
    add_task(id, job, 0).failure = std::move(failed->error);
    return Event{};
  }
  if (chunk != nullptr) {
    accept(id, *chunk);
  } else {
    add_task(id, job, lost->from);
    add_task(id, job, lost->next).lost = true;
  }
  go_on(id, job);
  SLUICE_TRY(started_);
  return Event{};
}

void ScanPipeline::wake() {
  {
    const std::lock_guard lock(mutex_);
    awake_ = true;
  }
  woken_.notify_one();
}

void ScanPipeline::sleep() {
  std::unique_lock lock(mutex_);
  woken_.wait_until(lock, state_.next_check(), [this] { return awake_; });
  awake_ = false;
}

}  // namespace sluice::scan
