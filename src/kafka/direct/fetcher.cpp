#include "kafka/direct/fetcher.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <set>
#include <thread>

#include "base/core/cores.h"
#include "base/core/exhaustion.h"
#include "kafka/client/rate_limiter.h"
#include "kafka/client/tiered_storage.h"
#include "kafka/direct/buffer_pool.h"
#include "kafka/direct/job.h"
#include "kafka/direct/slicer.h"

namespace sluice::client::direct {
namespace {

using namespace std::chrono_literals;
using Lock = std::unique_lock<std::mutex>;

/// Large enough that a fetch's fixed costs vanish, and small enough to stay in the cache.
constexpr std::size_t usual_fetch = 2 * mib;
/// On a slow link each round trip has to carry more.
constexpr std::size_t largest_fetch = 16 * mib;
constexpr std::size_t first_far_fetch = 4 * mib;
constexpr std::size_t smallest_fetch = 16 * kib;
/// Room in a buffer for what a response holds besides records.
constexpr std::size_t response_overhead = 64 * kib;
constexpr std::size_t largest_budget = 96 * mib;
/// With less, another lane would only make the fetches smaller than a batch.
constexpr std::size_t memory_per_lane = 2 * mib;
/// More connections than this to one broker gain nothing, but for the slices of a long range.
constexpr unsigned most_lanes_per_broker = 4;
/// A lane to a far broker mostly waits, and one connection carries only a window per round trip.
constexpr unsigned most_far_lanes = 12;
/// A broker may lag a moment behind the one that first listed a topic.
constexpr milliseconds unknown_topic_patience = 3s;

/// One thread and one connection to a broker, with the jobs that they fetch.
struct Lane {
  FetchConnection connection;
  /// The jobs that waited longest come first.
  std::list<FetchJob> queue;
  /// The jobs of the fetch in flight.
  std::list<FetchJob> flying;
  std::size_t fetch_size = usual_fetch;
  double bytes_per_offset = 256;
  bool measured = false;
  std::condition_variable has_work;
  std::jthread thread;
};

/// The same buffer, which keeps the loan until it has been freed.
std::shared_ptr<Buffer> with_loan(std::shared_ptr<Buffer> buffer, MemoryPool::Loan loan) {
  const auto both = std::make_shared<std::pair<MemoryPool::Loan, std::shared_ptr<Buffer>>>(
      std::move(loan), std::move(buffer));
  return {both, both->second.get()};
}

class DirectFetcher final : public SliceFetcher {
 public:
  DirectFetcher(std::unique_ptr<BrokerPool> cluster, ClusterMetadata metadata, FetchOptions options)
      : cluster_(std::move(cluster)),
        options_(std::move(options)),
        timeout_(std::max<milliseconds>(options_.patience / 2, 1s)),
        cores_(usable_cores()),
        budget_(std::min(options_.memory.value_or(largest_budget), largest_budget)),
        buffers_(std::make_shared<BufferPool>(std::min(3 * usual_fetch * (cores_ + 1), budget_))),
        metadata_(std::move(metadata)),
        rate_(options_.max_rate) {
    for (const Topic& topic : options_.topics) topic_ids_[topic.name] = topic.id;
    router_ = std::jthread([this] { guard([this] { find_leaders(); }); });
  }

  ~DirectFetcher() override {
    {
      const Lock lock(mutex_);
      closing_ = true;
    }
    cluster_->signal().fire();
    buffers_->close();
    strays_waiting_.notify_all();
    router_.join();
    for (auto& [address, lanes] : lanes_) {
      for (const auto& lane : lanes) lane->has_work.notify_all();
    }
    lanes_.clear();
  }

  void start(JobId id, const TopicPartition& partition, Offset from, Offset to) override {
    add({.request = {.job = id, .partition = partition, .from = from, .to = to}});
  }

  void start_slice(JobId id, const TopicPartition& partition, Offset from, Offset to,
                   Hints hints) override {
    add({.request = {.job = id,
                     .partition = partition,
                     .from = from,
                     .to = to,
                     .last_epoch = hints.last_epoch},
         .is_slice = true,
         .bytes_per_offset = hints.bytes_per_offset});
  }

  void end_at(JobId id, Offset to) override {
    const Lock lock(mutex_);
    const auto shorten = [&](std::list<FetchJob>& jobs) {
      for (FetchJob& job : jobs) {
        if (job.request.job != id) continue;
        job.request.to = std::max(to, job.request.from + 1);
        job.is_slice = true;
      }
    };
    shorten(strays_);
    for (auto& [address, lanes] : lanes_) {
      for (const auto& lane : lanes) {
        shorten(lane->queue);
        shorten(lane->flying);
      }
    }
  }

  bool is_far(const TopicPartition& partition) override {
    const Lock lock(mutex_);
    const auto topic = metadata_.find(partition.topic);
    if (topic == metadata_.end()) return false;
    const auto leader = topic->second.leader_of(partition.partition);
    return leader && cluster_->is_far(leader->address);
  }

  void cancel(JobId id) override {
    const Lock lock(mutex_);
    const auto is_it = [id](const FetchJob& job) { return job.request.job == id; };
    strays_.remove_if(is_it);
    for (auto& [address, lanes] : lanes_) {
      for (const auto& lane : lanes) {
        lane->queue.remove_if(is_it);
        for (FetchJob& job : lane->flying) job.cancelled = job.cancelled || is_it(job);
      }
    }
  }

  std::optional<FetchEvent> next() override {
    const Lock lock(mutex_);
    if (failure_) return Failed{std::nullopt, *failure_};
    if (events_.empty()) return std::nullopt;
    FetchEvent event = std::move(events_.front());
    events_.pop_front();
    return event;
  }

 private:
  /// Runs a thread's work. If that runs out of memory, the read ends.
  void guard(const auto& work) {
    try {
      work();
    } catch (...) {
      Lock lock(mutex_);
      failure_ = current_failure();
      lock.unlock();
      options_.wake();
    }
  }

  void add(FetchJob job) {
    const Lock lock(mutex_);
    if (!route(job)) add_stray(std::move(job));
  }

  // Everything below runs with `mutex_` held, but for the stretches that unlock it.

  /// Moves a job into a lane of its partition's leader, if `metadata_` knows one.
  Result<> route(FetchJob& job) {
    const TopicPartition& partition = job.request.partition;
    const auto topic = metadata_.find(partition.topic);
    if (topic == metadata_.end()) return fail(Fault::Unavailable, "it has no leader");
    const Leader leader = SLUICE_TRY(topic->second.leader_of(partition.partition));
    const std::string& id = topic->second.topic.id;
    const std::string& first_id = topic_ids_.try_emplace(partition.topic, id).first->second;
    if (!first_id.empty() && first_id != id)
      return fail(Fault::Invalid, "the topic was deleted and made again");
    job.request.topic_id = id;
    job.request.leader_epoch = leader.epoch;

    Lane& lane = lane_to(leader.address, job.is_slice);
    lane.queue.push_back(std::move(job));
    lane.has_work.notify_one();
    return {};
  }

  /// The least busy lane to a broker.
  Lane& lane_to(const net::Address& address, bool for_slice) {
    auto& lanes = lanes_[address];
    const auto load = [](const auto& lane) { return lane->queue.size() + lane->flying.size(); };
    const auto least = std::ranges::min_element(lanes, {}, load);
    // With many brokers, one lane to each already keeps the cores busy.
    const bool far = cluster_->is_far(address);
    const std::size_t most = for_slice ? SliceLimits().most_slices : most_lanes_per_broker;
    const bool enough = options_.max_rate || lanes.size() >= most ||
                        lane_count_ >= std::max(cores_, far ? most_far_lanes : 0) ||
                        (options_.memory && (lane_count_ + 1) * memory_per_lane > budget_);
    if (least != lanes.end() && (load(*least) == 0 || enough)) return **least;

    Lane& lane = *lanes.emplace_back(
        std::make_unique<Lane>(FetchConnection(*cluster_, address, options_.isolation, timeout_)));
    if (far) lane.fetch_size = first_far_fetch;
    ++lane_count_;
    lane.thread = std::jthread([this, &lane] { guard([&] { drive(lane); }); });
    return lane;
  }

  void add_stray(FetchJob job) {
    strays_.push_back(std::move(job));
    strays_waiting_.notify_one();
  }

  /// Notes a failed attempt that began at `began`, and says whether the job lives on.
  bool survives(FetchJob& job, const Error& error, Clock::time_point began, milliseconds patience) {
    if (!job.failing_since) job.failing_since = began;
    return outlasts(job, error, *job.failing_since, patience);
  }

  /// Fails the job once `error` has lasted for `patience`.
  bool outlasts(const FetchJob& job, const Error& error, Clock::time_point since,
                milliseconds patience) {
    if (Clock::now() - since < patience) return true;
    Error last = error.within(
        formatted("{} at offset {}", describe(job.request.partition), job.request.from));
    if (error.fault == Fault::Unavailable) {
      last.message +=
          formatted("; gave up after {:g} s", std::chrono::duration<double>(patience).count());
    }
    events_.emplace_back(Failed{job.request.job, std::move(last)});
    return false;
  }

  [[nodiscard]] milliseconds patience_for(const Error& error) const {
    return error.fault == Fault::Unavailable ? options_.patience : 0ms;
  }

  /// The router's thread: looks up the leaders of the jobs that are in no lane.
  void find_leaders() {
    Lock lock(mutex_);
    milliseconds pause = 0ms;
    for (auto last = Clock::time_point();; last = Clock::now()) {
      strays_waiting_.wait(lock, [this] { return closing_ || !strays_.empty(); });
      // Back off while trouble keeps coming.
      pause = Clock::now() - last > 2s ? 0ms : std::clamp(pause * 2, 20ms, 500ms);
      if (strays_waiting_.wait_for(lock, pause, [this] { return closing_; })) return;

      std::set<std::string> topics;
      for (const FetchJob& job : strays_) topics.insert(job.request.partition.topic);
      if (topics.empty()) continue;
      const auto began = Clock::now();
      lock.unlock();
      const auto metadata = cluster_->metadata(std::vector(topics.begin(), topics.end()), timeout_);
      lock.lock();
      if (closing_) return;

      for (const auto& [name, topic] : metadata.value_or(ClusterMetadata()))
        metadata_[name] = topic;
      for (FetchJob& job : std::exchange(strays_, {})) {
        const auto routed = metadata ? route(job) : fail(metadata.error());
        if (routed) continue;
        const bool unknown = routed.error().fault == Fault::NotFound;
        const auto patience = unknown ? unknown_topic_patience : patience_for(routed.error());
        if (survives(job, routed.error(), began, patience)) strays_.push_back(std::move(job));
      }
      options_.wake();
    }
  }

  /// A lane's thread: fetches its jobs until the fetcher closes.
  void drive(Lane& lane) {
    Lock lock(mutex_);
    for (;;) {
      lane.has_work.wait(lock, [&] { return closing_ || !lane.queue.empty(); });
      while (!closing_ && Clock::now() < rate_.ready())
        lane.has_work.wait_until(lock, rate_.ready());
      if (closing_) return;

      const std::size_t size = size_for(lane);
      lock.unlock();
      auto buffer = buffers_->borrow(size + response_overhead);
      lock.lock();
      if (closing_) return;
      const auto chosen = size_jobs(lane.queue, size, lane.bytes_per_offset);
      if (chosen == 0) continue;
      lane.flying.splice(lane.flying.end(), lane.queue, lane.queue.begin(),
                         std::next(lane.queue.begin(), static_cast<std::ptrdiff_t>(chosen)));
      std::vector<PartitionRequest> requests;
      for (const FetchJob& job : lane.flying) requests.push_back(job.request);

      const auto began = Clock::now();
      lock.unlock();
      auto answers = lane.connection.fetch(requests, size, *buffer);
      if (auto loan = lane.connection.take_loan(); loan.size() > 0)
        buffer = with_loan(std::move(buffer), std::move(loan));
      lock.lock();
      if (closing_) return;

      // A broker sends a batch whole, however little was asked for.
      if (options_.memory && lane.connection.response_size() > size + response_overhead)
        buffers_->recount(*buffer, lane.connection.response_size() - size - response_overhead);
      rate_.spend(lane.connection.response_size(), began);
      const bool slow = lane.connection.round_trip() > slow_round_trip;
      if (slow && lane.connection.response_size() > size / 2)
        lane.fetch_size = std::min(size * 2, largest_fetch);
      settle(lane, answers, buffer, began);
      lock.unlock();
      options_.wake();
      lock.lock();
    }
  }

  std::size_t size_for(const Lane& lane) {
    // Every lane has to be able to fill one buffer while another of its own is scanned.
    std::size_t size = std::min(lane.fetch_size, budget_ / 2 / lane_count_);
    if (options_.memory && size < lane.fetch_size) size -= std::min(size, response_overhead);
    if (options_.max_rate) size = std::min<std::size_t>(size, *options_.max_rate / 10);
    size = std::max(size, smallest_fetch);
    const std::size_t wanted = 2 * lane_count_ * (size + response_overhead);
    // A follower's lane holds its buffer while it waits, so each needs one whatever the budget.
    buffers_->allow(options_.memory ? std::max(std::min(wanted, budget_), wanted / 2) : wanted);
    return size;
  }

  /// Turns the answers to a lane's fetch into events, and queues the jobs that go on.
  void settle(Lane& lane, std::vector<PartitionResponse>& answers,
              const std::shared_ptr<Buffer>& buffer, Clock::time_point began) {
    const bool any_data = std::ranges::any_of(
        answers, [](const PartitionResponse& answer) { return answer.visible.size > 0; });
    std::list<FetchJob> crowded_out;
    auto answer = answers.begin();
    for (FetchJob& job : std::exchange(lane.flying, {})) {
      PartitionResponse& got = *answer++;
      if (job.cancelled) continue;
      const bool moved = got.visible.next > job.request.from;
      if (moved) advance(lane, job, got, buffer);
      if (job.request.from >= job.request.to) continue;
      job.needs = got.visible.cut_size;

      if (const auto& error = got.visible.error) {
        if (survives(job, *error, began, patience_for(*error))) add_stray(std::move(job));
        continue;
      }
      job.end = got.end;
      const bool at_end = job.request.from >= got.end;
      if (moved || (at_end && options_.follow) || lane.connection.throttled()) {
        job.failing_since.reset();
        job.empty_since.reset();
      } else if (!any_data && !survives_silence(job, at_end, began)) {
        continue;
      }
      (any_data && !moved ? crowded_out : lane.queue).push_back(std::move(job));
    }
    // Crowded-out jobs go first next time: the first partition with data always gets a whole batch.
    lane.queue.splice(lane.queue.begin(), crowded_out);
  }

  /// Notes an answer with no records, which never ends a range, and says whether the job lives on.
  bool survives_silence(FetchJob& job, bool at_end, Clock::time_point began) {
    if (at_end) {
      const Error cut{Fault::Unavailable, "the partition now ends there, so its log was truncated"};
      return survives(job, cut, began, options_.patience);
    }
    job.failing_since.reset();
    if (!job.empty_since) job.empty_since = began;
    return outlasts(job, {Fault::Unavailable, std::string(loading_cause)}, *job.empty_since,
                    loading_patience(options_.patience));
  }

  void advance(Lane& lane, FetchJob& job, PartitionResponse& answer,
               const std::shared_ptr<Buffer>& buffer) {
    VisibleBatches& visible = answer.visible;
    if (answer.lost) {
      events_.emplace_back(Lost{job.request.job, job.request.from, visible.next});
    } else {
      const double density =
          static_cast<double>(visible.size) / static_cast<double>(visible.next - job.request.from);
      lane.bytes_per_offset += (density - lane.bytes_per_offset) / (lane.measured ? 4 : 1);
      lane.measured = true;
      // Holding the buffer even for upgraded batches keeps them within the pool's bounds.
      auto owner =
          std::make_shared<std::pair<std::shared_ptr<Buffer>, std::shared_ptr<const std::string>>>(
              buffer, std::move(visible.upgraded));
      events_.emplace_back(Chunk{job.request.job, std::move(visible.batches), visible.next,
                                 std::move(owner), job.request.leader_epoch, visible.epoch});
    }
    job.request.from = visible.next;
    job.request.last_epoch = visible.epoch;
    job.empty_since.reset();
    job.failing_since.reset();
  }

  const std::unique_ptr<BrokerPool> cluster_;
  const FetchOptions options_;
  const milliseconds timeout_;
  const unsigned cores_;
  const std::size_t budget_;
  const std::shared_ptr<BufferPool> buffers_;

  std::mutex mutex_;
  bool closing_ = false;
  std::optional<Error> failure_;
  ClusterMetadata metadata_;
  /// Each topic's id when it was first seen.
  std::map<std::string, std::string> topic_ids_;
  RateLimiter rate_;
  std::deque<FetchEvent> events_;
  /// Jobs whose leader has to be looked up.
  std::list<FetchJob> strays_;
  std::condition_variable strays_waiting_;
  std::map<net::Address, std::vector<std::unique_ptr<Lane>>> lanes_;
  std::size_t lane_count_ = 0;
  std::jthread router_;
};

}  // namespace

std::unique_ptr<Fetcher> open_fetcher(std::unique_ptr<BrokerPool> cluster, ClusterMetadata metadata,
                                      FetchOptions options) {
  SliceLimits limits;
  // Half of the memory may go to slices that wait, of which there may be twice as much as planned.
  if (options.memory)
    limits.most_slices = std::min(limits.most_slices, *options.memory / 4 / limits.slice_size);
  if (options.max_rate) limits.most_slices = 1;
  return with_slicing(
      std::make_unique<DirectFetcher>(std::move(cluster), std::move(metadata), std::move(options)),
      limits);
}

}  // namespace sluice::client::direct
