#include <deque>

#include "kafka/client/errors.h"
#include "kafka/rdkafka/fetchers.h"
#include "kafka/rdkafka/handle.h"

// The client here only holds the membership and commits. Its partitions stay paused, and another
// fetcher reads the ranges that the caller starts, exactly as it does without a group.

namespace sluice::client::rdkafka {
namespace {

using namespace std::chrono_literals;

constexpr auto commit_interval = 1s;
constexpr auto leave_wait = 3s;
constexpr int retry_milliseconds = 50;

using OwnedError = Owned<rd_kafka_error_t, rd_kafka_error_destroy>;

/// The error for a member's request. Being out of step with the group is only `Unavailable`,
/// because the member joins again.
Error membership_error(rd_kafka_resp_err_t code) {
  Error error = to_error(code);
  switch (code) {
    case RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS:
    case RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION:
    case RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID:
    case RD_KAFKA_RESP_ERR_STALE_MEMBER_EPOCH:
    case RD_KAFKA_RESP_ERR_FENCED_MEMBER_EPOCH:
      error.fault = Fault::Unavailable;
      break;
    default:
      break;
  }
  return error;
}

bool is_transient(const Result<>& status) {
  return !status && status.error().fault == Fault::Unavailable;
}

class GroupFetcher final : public Fetcher {
 public:
  GroupFetcher(RdkafkaAdmin& admin, FetchOptions options, std::unique_ptr<Fetcher> ranges)
      : admin_(admin), options_(std::move(options)), ranges_(std::move(ranges)) {}

  ~GroupFetcher() override {
    if (!queue_) return;
    leave_by_ = Clock::now() + leave_wait;
    const OwnedError error(rd_kafka_consumer_close_queue(client(), queue_->get()));
    while (!error && !rd_kafka_consumer_closed(client()) && Clock::now() < *leave_by_) serve(5);
  }

  Result<> join() {
    Handle::Setup setup{.defaults = {{"topic.metadata.refresh.interval.ms", "3000"}},
                        .fixed = {{"group.id", *options_.group}, {"enable.partition.eof", "false"}},
                        .rebalance = [this](auto change, auto* list) { rebalance(change, list); }};
    // Members hear of a rebalance by heartbeat. In the newer protocol the broker sets the pace.
    const auto protocol = admin_.properties().find("group.protocol");
    if (protocol == admin_.properties().end() || protocol->second != "consumer") {
      setup.defaults["heartbeat.interval.ms"] = "500";
    }
    handle_ = SLUICE_TRY(Handle::open(admin_.properties(), std::move(setup)));
    queue_.emplace(rd_kafka_queue_get_consumer(client()), options_.wake);

    std::vector<TopicPartition> topics;
    topics.reserve(options_.topics.size());
    for (const Topic& topic : options_.topics)
      topics.push_back({topic.name, RD_KAFKA_PARTITION_UA});
    return check(rd_kafka_subscribe(client(), make_list(topics).get()));
  }

  void start(JobId job, const TopicPartition& partition, Offset from, Offset to) override {
    // The partition may have been taken away again, in an event that the caller has yet to see.
    const auto share = shares_.find(partition);
    if (share == shares_.end()) return;
    share->second.job = job;
    ranges_->start(job, partition, from, to);
  }

  void cancel(JobId job) override { ranges_->cancel(job); }

  std::optional<FetchEvent> next() override {
    if (events_.empty()) report(tend());
    if (events_.empty()) return ranges_->next();
    FetchEvent event = std::move(events_.front());
    events_.pop_front();
    if (const auto* assigned = std::get_if<Assigned>(&event)) {
      if (const auto share = shares_.find(assigned->partition); share != shares_.end()) {
        share->second.announced = true;
      }
    }
    return event;
  }

  void store(const TopicPartition& partition, Offset position) override {
    const auto share = shares_.find(partition);
    if (share != shares_.end() && share->second.announced) share->second.stored = position;
  }

  Result<> commit() override {
    const auto deadline = Clock::now() + usual_wait;
    while (true) {
      Result<> status = commit_until(deadline);
      if (!is_transient(status) || Clock::now() >= deadline) return status;
      dropped_ = {};
      serve(retry_milliseconds);
      SLUICE_TRY(dropped_);
    }
  }

 private:
  /// A partition that this member holds.
  struct Share {
    Offset stored = -1;
    Offset committed = -1;
    std::optional<JobId> job;
    /// Until the caller has seen `Assigned`, what it stores is left over from an earlier turn.
    bool announced = false;
  };

  [[nodiscard]] rd_kafka_t* client() const { return handle_->get(); }

  void report(const Result<>& status) {
    if (status) return;
    events_.emplace_back(Failed{std::nullopt, within_group(status.error(), *options_.group)});
  }

  Result<> tend() {
    serve(0);
    SLUICE_TRY(handle_->poll());
    if (handle_->down_for(options_.patience)) {
      return fail(handle_->explain({Fault::Unavailable, "no broker answers"}));
    }
    if (Clock::now() < next_commit_) return {};
    next_commit_ = Clock::now() + commit_interval;
    Result<> status = finish_commit(0).value_or(Result<>());
    if (status && !pending_) status = begin_commit();
    return is_transient(status) ? Result<>() : status;
  }

  /// Runs rebalances, and reports the errors that librdkafka will not get over.
  void serve(int milliseconds) {
    while (const OwnedMessage message{
        rd_kafka_consumer_poll(client(), std::exchange(milliseconds, 0))}) {
      rd_kafka_resp_err_t code = message->err;
      if (code == RD_KAFKA_RESP_ERR__FATAL) code = rd_kafka_fatal_error(client(), nullptr, 0);
      if (code == RD_KAFKA_RESP_ERR_NO_ERROR) continue;
      const Result<> status = fail(membership_error(code));
      if (!is_transient(status) || message->err == RD_KAFKA_RESP_ERR__FATAL) report(status);
    }
  }

  void rebalance(rd_kafka_resp_err_t change, rd_kafka_topic_partition_list_t* list) {
    std::vector<TopicPartition> partitions;
    for (const auto& entry : entries(list)) partitions.push_back(partition_of(entry));
    const char* protocol = rd_kafka_rebalance_protocol(client());
    const bool incremental = protocol != nullptr && std::string_view(protocol) == "COOPERATIVE";

    if (change == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
      const PartitionList parked = make_list(partitions, RD_KAFKA_OFFSET_END);
      report(incremental
                 ? check(OwnedError(rd_kafka_incremental_assign(client(), parked.get())).get())
                 : check(rd_kafka_assign(client(), parked.get())));
      rd_kafka_pause_partitions(client(), parked.get());
      if (!leave_by_) report(take_on(partitions));
    } else {
      give_up(partitions);
      report(incremental ? check(OwnedError(rd_kafka_incremental_unassign(client(), list)).get())
                         : check(rd_kafka_assign(client(), nullptr)));
    }
  }

  Result<> take_on(const std::vector<TopicPartition>& partitions) {
    const auto offsets = SLUICE_TRY(admin_.committed(*options_.group, partitions));
    for (std::size_t i = 0; i < partitions.size(); ++i) {
      shares_[partitions[i]] = {.stored = offsets[i], .committed = offsets[i]};
      events_.emplace_back(
          Assigned{partitions[i], offsets[i] >= 0 ? std::optional(offsets[i]) : std::nullopt});
    }
    return {};
  }

  void give_up(const std::vector<TopicPartition>& partitions) {
    // If this fails, the next owner repeats some records. It misses none.
    dropped_ = commit_until(leave_by_.value_or(Clock::now() + usual_wait));
    for (const TopicPartition& partition : partitions) {
      const auto share = shares_.extract(partition);
      if (share.empty()) continue;
      if (share.mapped().job) ranges_->cancel(*share.mapped().job);
      events_.emplace_back(Revoked{partition});
    }
  }

  Result<> commit_until(Clock::time_point deadline) {
    // Requests on one connection stay in order, so an earlier commit cannot overtake this one.
    pending_.reset();
    SLUICE_TRY(begin_commit());
    if (!pending_) return {};
    return finish_commit(milliseconds_until(deadline))
        .value_or(fail(handle_->explain(to_error(RD_KAFKA_RESP_ERR__TIMED_OUT))));
  }

  /// Sends the positions that have moved, if any.
  Result<> begin_commit() {
    const PartitionList list = make_list({});
    for (const auto& [partition, share] : shares_) {
      if (share.stored == share.committed) continue;
      rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.partition)
          ->offset = share.stored;
    }
    if (list->cnt == 0) return {};
    if (rd_kafka_assignment_lost(client()) != 0) {
      return fail(Fault::Unavailable, "the group has dropped this member");
    }
    Queue answer(rd_kafka_queue_new(client()));
    SLUICE_TRY(check(rd_kafka_commit_queue(client(), list.get(), answer.get(), nullptr, nullptr)));
    pending_ = std::move(answer);
    return {};
  }

  /// The outcome of the commit in flight. Nothing if there is none, or it is not answered in time.
  std::optional<Result<>> finish_commit(int milliseconds) {
    if (!pending_) return std::nullopt;
    const Event answer(rd_kafka_queue_poll(pending_.get(), milliseconds));
    if (!answer) return std::nullopt;
    pending_.reset();
    if (const auto code = rd_kafka_event_error(answer.get())) return fail(membership_error(code));
    for (const auto& entry : entries(rd_kafka_event_topic_partition_list(answer.get()))) {
      if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) return fail(membership_error(entry.err));
      const auto share = shares_.find(partition_of(entry));
      if (share != shares_.end()) share->second.committed = entry.offset;
    }
    return Result<>();
  }

  RdkafkaAdmin& admin_;
  FetchOptions options_;
  std::unique_ptr<Fetcher> ranges_;
  std::map<TopicPartition, Share> shares_;
  std::deque<FetchEvent> events_;
  /// How the commit at the last revocation went.
  Result<> dropped_;
  Clock::time_point next_commit_;
  std::optional<Clock::time_point> leave_by_;

  Handle::Pointer handle_;
  std::optional<WakingQueue> queue_;
  /// Where the answer to the commit in flight will arrive.
  Queue pending_;
};

}  // namespace

Result<std::unique_ptr<Fetcher>> make_group_fetcher(RdkafkaAdmin& admin, FetchOptions options,
                                                    std::unique_ptr<Fetcher> ranges) {
  auto fetcher = std::make_unique<GroupFetcher>(admin, std::move(options), std::move(ranges));
  SLUICE_TRY(fetcher->join());
  return fetcher;
}

}  // namespace sluice::client::rdkafka
