#include <algorithm>
#include <deque>

#include "kafka/client/rate_limiter.h"
#include "kafka/client/tiered_storage.h"
#include "kafka/rdkafka/batch_room.h"
#include "kafka/rdkafka/consumer.h"
#include "kafka/rdkafka/fetchers.h"
#include "kafka/rdkafka/packer.h"
#include "kafka/rdkafka/topic_watch.h"

namespace sluice::client::rdkafka {
namespace {

using namespace std::chrono_literals;

constexpr auto review_interval = 100ms;
/// How often to ask who leads a partition whose leader is silent.
constexpr auto refresh_interval = 1s;
/// A longer gap between two calls means that the caller was busy, rather than waiting.
constexpr auto longest_wait = 250ms;

/// A range of one partition that librdkafka is reading.
struct Job {
  JobId id = 0;
  TopicPartition partition;
  /// Every record before this offset has been packed.
  Offset next = 0;
  Offset to = 0;
  /// The job has reached the end of the log, so silence is no sign of trouble.
  bool caught_up = false;
  /// librdkafka has stopped the job, because `next` is not in the log.
  bool out_of_range = false;
  /// The broker that last served the job, which may be a follower.
  std::int32_t broker = -1;
  /// The fetcher's `starved_` when that broker or the leader last answered.
  Clock::duration heard{};
};

class RangeFetcher final : public Fetcher {
 public:
  RangeFetcher(RdkafkaAdmin& admin, FetchOptions options)
      : admin_(admin),
        options_(std::move(options)),
        watch_(admin, options_.topics),
        tuner_(options_.max_rate, options_.memory),
        limiter_(options_.max_rate),
        room_(options_.memory.has_value()) {}

  void start(JobId id, const TopicPartition& partition, Offset from, Offset to) override {
    watch_.add(partition.topic);
    progressed_ = starved_;
    partitions_[id] = partition;
    Job& job = jobs_[partition] = {
        .id = id, .partition = partition, .next = from, .to = to, .heard = starved_};
    if (consumer_) resume(job);
    if (options_.wake) options_.wake();
  }

  void cancel(JobId id) override {
    if (const auto found = partitions_.find(id); found != partitions_.end()) {
      end(jobs_.at(found->second));
    }
  }

  std::optional<FetchEvent> next() override {
    if (events_.empty() && !jobs_.empty()) {
      if (auto status = work(); !status) {
        while (!jobs_.empty()) end(jobs_.begin()->second);
        events_.emplace_back(Failed{std::nullopt, std::move(status).error()});
      }
    }
    if (events_.empty()) return std::nullopt;
    FetchEvent event = std::move(events_.front());
    events_.pop_front();
    return event;
  }

 private:
  Result<> work() {
    if (!has_room()) return {};
    if (starving_) starved_ += std::min<Clock::duration>(Clock::now() - returned_, longest_wait);
    if (!consumer_ || tuner_.retune(starving_) || should_single_step()) SLUICE_TRY(reopen());
    const auto began = Clock::now();

    const bool allowed = began >= limiter_.ready();
    const bool fed = allowed && drain();
    if (out_of_range_) SLUICE_TRY(recover());
    if (began >= next_review_) SLUICE_TRY(review());

    returned_ = Clock::now();
    starving_ = allowed && !fed;
    if (starving_) starved_ += returned_ - began;
    return {};
  }

  /// Drops the client when the read needs more room for a batch, or has only to wait for new
  /// records with what it borrowed. False while others have the memory.
  bool has_room() {
    if (starving_ && room_.is_narrow() && consumer_) {
      const auto trouble = consumer_->handle().trouble();
      if (trouble && trouble->field(ErrorField::Code) == response_too_large) room_.want_more();
    }
    const auto caught_up = [](const auto& entry) { return entry.second.caught_up; };
    const bool spare = room_.borrows() && starved_ - progressed_ > longest_wait &&
                       std::ranges::all_of(jobs_, caught_up);
    if (!spare && !room_.is_wanted()) return true;
    messages_.clear();
    consumer_.reset();
    starving_ = false;
    if (spare) room_.give_back();
    return spare || room_.widen();
  }

  /// librdkafka can hang on a malformed batch, and with it the good ones in the same response. So
  /// a stall with no known cause gets a new client, which is sent one batch at a time.
  bool should_single_step() {
    if (starved_ - progressed_ <= options_.patience / 2) return false;
    const auto behind = [](const auto& entry) { return !entry.second.caught_up; };
    return std::ranges::any_of(jobs_, behind) && !consumer_->handle().trouble() &&
           tuner_.single_step();
  }

  Result<> reopen() {
    messages_.clear();
    consumer_.reset();
    consumer_ =
        SLUICE_TRY(Consumer::open(admin_.properties(), options_, tuner_.tuning(), room_.limit()));
    each_job([&](Job& job) { resume(job); });
    return {};
  }

  /// Turns queued messages into events, until there is one. False if there were no messages.
  bool drain() {
    bool fed = false;
    while (events_.empty() && !room_.is_wanted()) {
      if (messages_.empty()) {
        consumer_->take(messages_);
        // In this order, any metadata that led to the messages is counted before they are used.
        count_traffic();
      }
      if (watch_.in_doubt() && !check_topics()) break;
      if (messages_.empty()) break;
      fed = true;
      while (events_.empty() && !messages_.empty()) {
        const OwnedMessage message = std::move(messages_.front());
        messages_.pop_front();
        accept(*message);
      }
    }
    flush();
    return fed;
  }

  void count_traffic() {
    Traffic traffic = consumer_->handle().take_traffic();
    answering_.merge(traffic.fetched_from);
    tuner_.fetched(traffic.fetches, traffic.fetched_bytes, answering_.size());
    if (traffic.fetched_bytes > 0) limiter_.spend(traffic.fetched_bytes, returned_);
    if (traffic.metadata) watch_.doubt();
  }

  bool check_topics() {
    const bool settled = watch_.settle();
    each_job([&](Job& job) {
      if (auto status = watch_.status(job.partition.topic); !status) {
        abandon(job, std::move(status).error());
      }
    });
    return settled;
  }

  /// Makes `packing_` the job that `message` is for, or null.
  void choose_job(const rd_kafka_message_t& message) {
    if (packing_ != nullptr && message.rkt == packing_topic_ &&
        message.partition == packing_->partition.partition) {
      return;
    }
    flush();
    if (message.rkt == nullptr) return;
    const auto found = jobs_.find({rd_kafka_topic_name(message.rkt), message.partition});
    if (found == jobs_.end() || found->second.out_of_range) return;
    packing_ = &found->second;
    packing_topic_ = message.rkt;
    packed_from_ = packing_->next;
    packing_->broker = rd_kafka_message_broker_id(&message);
  }

  void accept(const rd_kafka_message_t& message) {
    choose_job(message);
    if (packing_ == nullptr) return;
    Job& job = *packing_;
    const bool at_end = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR && !at_end) return accept_error(job, message);
    if (message.offset < job.next) return;

    job.heard = progressed_ = starved_;
    job.caught_up = at_end;
    if (at_end) tuner_.met_end();
    if (at_end || message.offset >= job.to) {
      // Whatever lies between the last record and here is markers, aborted records or a gap.
      job.next = std::min(message.offset, job.to);
    } else {
      if (!packer_.fits(message)) {
        flush();
        choose_job(message);
      }
      const auto size = packer_.add(message);
      if (!size) return abandon(job, size.error().within(name_of(job.partition)));
      tuner_.consumed(*size);
      job.next = message.offset + 1;
    }
    if (job.next >= job.to) end(job);
  }

  void accept_error(Job& job, const rd_kafka_message_t& message) {
    if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
      job.out_of_range = out_of_range_ = true;
      return flush();
    }
    if (message.err == RD_KAFKA_RESP_ERR__LOG_TRUNCATION) return abandon(job, truncated(job));
    Error error = to_error(message.err);
    if (message.err == RD_KAFKA_RESP_ERR__BAD_COMPRESSION) {
      if (room_.want_more()) return messages_.clear();
      error = room_.explain(std::move(error));
    } else if (message.err == RD_KAFKA_RESP_ERR__CRIT_SYS_RESOURCE) {
      error = {Fault::Limit, "Sluice ran out of memory to decompress a batch in"};
    }
    // librdkafka tries these again. If they last, the watch or the review ends the job.
    if (error.fault == Fault::Unavailable || error.fault == Fault::NotFound) return;
    abandon(job, error.within(name_of(job.partition) + " at offset " + std::to_string(job.next)));
  }

  /// Finds out, for each job that is out of range, which end of the log has passed it.
  Result<> recover() {
    std::vector<TopicPartition> stopped;
    for (const auto& [partition, job] : jobs_) {
      if (job.out_of_range) stopped.push_back(partition);
    }
    out_of_range_ = false;
    const auto starts = SLUICE_TRY(admin_.offsets(stopped, earliest_time, Isolation::Uncommitted));
    const auto ends = SLUICE_TRY(admin_.offsets(stopped, latest_time, Isolation::Uncommitted));
    for (std::size_t i = 0; i < stopped.size(); ++i) {
      Job& job = jobs_.at(stopped[i]);
      if (!starts[i] || !ends[i]) {
        abandon(job, starts[i] ? ends[i].error() : starts[i].error());
      } else if (job.next > *ends[i]) {
        abandon(job, truncated(job));
      } else {
        const Offset from = std::exchange(job.next, std::clamp(*starts[i], job.next, job.to));
        if (job.next > from) events_.emplace_back(Lost{job.id, from, job.next});
        job.next < job.to ? resume(job) : end(job);
      }
    }
    return {};
  }

  static Error truncated(const Job& job) {
    return {Fault::Corrupt, formatted("{}: the log was truncated to before offset {}",
                                      name_of(job.partition), job.next)};
  }

  /// Ends the jobs that have run out of patience. librdkafka itself would retry them for ever.
  Result<> review() {
    next_review_ = Clock::now() + review_interval;
    SLUICE_TRY(consumer_->handle().poll());
    bool leader_missing = false;
    each_job([&](Job& job) {
      if (answering_.contains(job.broker) || answering_.contains(watch_.leader(job.partition))) {
        job.heard = starved_;
      }
      leader_missing = leader_missing || starved_ - job.heard > refresh_interval;
      const bool silent = starved_ - job.heard > options_.patience;
      const bool stalled = starved_ - progressed_ > options_.patience;
      if (job.caught_up && stalled && !options_.follow) {
        return abandon(job, {Fault::Unavailable,
                             formatted("{} now ends at offset {}, so its log was truncated",
                                       name_of(job.partition), job.next)});
      }
      const auto waited = silent ? options_.patience : loading_patience(options_.patience);
      if (!silent && (job.caught_up || starved_ - progressed_ <= waited)) return;
      abandon(job, {Fault::Unavailable,
                    formatted("{} has been stuck at offset {} for {} s: {}", name_of(job.partition),
                              job.next, std::chrono::ceil<std::chrono::seconds>(waited).count(),
                              why_stuck(silent))});
    });
    answering_.clear();
    if (leader_missing && Clock::now() >= next_refresh_) {
      consumer_->refresh();
      next_refresh_ = Clock::now() + refresh_interval;
    }
    return {};
  }

  [[nodiscard]] std::string why_stuck(bool silent) const {
    const std::optional<Error> trouble = consumer_->handle().trouble();
    if (!silent) {
      return trouble ? trouble->message
                     : formatted(
                           "{}; or what it sends is corrupt, or in a format that librdkafka "
                           "cannot read",
                           loading_cause);
    }
    return trouble ? "its leader stopped answering: " + trouble->message
                   : "its leader stopped answering, or librdkafka hangs on a corrupt batch";
  }

  /// `visit` may end the job that it is given.
  void each_job(const std::function<void(Job&)>& visit) {
    for (auto entry = jobs_.begin(); entry != jobs_.end();) visit(entry++->second);
  }

  /// Has librdkafka fetch the job from its `next`.
  void resume(Job& job) {
    job.out_of_range = false;
    std::erase_if(messages_, [&](const OwnedMessage& message) {
      return message->partition == job.partition.partition && message->rkt != nullptr &&
             rd_kafka_topic_name(message->rkt) == job.partition.topic;
    });
    Result<> status = watch_.status(job.partition.topic);
    if (status) status = consumer_->start(job.partition, job.next);
    if (!status) abandon(job, std::move(status).error());
  }

  /// Hands over what has been packed.
  void flush() {
    const Job* job = std::exchange(packing_, nullptr);
    if (job != nullptr && job->next > packed_from_) {
      events_.emplace_back(packer_.finish(job->id, job->next));
    }
  }

  void end(Job& job) {
    flush();
    if (consumer_) consumer_->stop(job.partition);
    tuner_.met_end();
    const auto entry = partitions_.extract(job.id);
    jobs_.erase(entry.mapped());
  }

  void abandon(Job& job, Error error) {
    flush();
    events_.emplace_back(Failed{job.id, std::move(error)});
    end(job);
  }

  RdkafkaAdmin& admin_;
  FetchOptions options_;
  TopicWatch watch_;
  Tuner tuner_;
  RateLimiter limiter_;
  BatchRoom room_;

  std::unique_ptr<Consumer> consumer_;
  std::deque<OwnedMessage> messages_;
  std::map<TopicPartition, Job> jobs_;
  std::map<JobId, TopicPartition> partitions_;
  bool out_of_range_ = false;
  std::deque<FetchEvent> events_;

  Packer packer_;
  Job* packing_ = nullptr;
  const rd_kafka_topic_t* packing_topic_ = nullptr;
  Offset packed_from_ = 0;

  /// The time spent waiting with an empty queue. Patience runs on this clock, because librdkafka
  /// asks for nothing while its queue is full.
  Clock::duration starved_{};
  Clock::duration progressed_{};
  bool starving_ = false;
  Clock::time_point returned_ = Clock::now();
  Clock::time_point next_review_;
  Clock::time_point next_refresh_;
  std::set<std::int32_t> answering_;
};

}  // namespace

std::unique_ptr<Fetcher> make_range_fetcher(RdkafkaAdmin& admin, FetchOptions options) {
  return std::make_unique<RangeFetcher>(admin, std::move(options));
}

}  // namespace sluice::client::rdkafka
