#include <algorithm>
#include <map>
#include <set>

#include "proxy/chain/records/fetched.h"
#include "sluice/proxy/apis/fetch.h"
#include "sluice/proxy/apis/share_fetch.h"

namespace sluice::proxy {
namespace {

using namespace std::chrono_literals;
using wire::ErrorCode;
using SharedTopic = wire::ShareFetchResponse::ShareFetchableTopicResponse;

/// After this long on a response, each partition gets only one more batch filtered, to stay well
/// within the time limit.
constexpr auto filtering_time = 1s;
/// A response with nothing but errors waits, as some clients would ask again at once.
constexpr auto error_pause = 100ms;
constexpr std::int32_t no_session = -1;

/// A reason to close. The broker ends a share session with its connection, and frees the records
/// that it held.
constexpr const char* share_session_overreaches =
    "its share session holds a topic whose records are not all visible";

bool has_records(const auto& partition) { return partition.records && !partition.records->empty(); }

/// The offset that a request asks of each partition.
using Positions = std::map<std::pair<TopicKey, std::int32_t>, std::int64_t>;

/// Takes `failed` out of `acquired`. The client then does not acknowledge them, and they come
/// again.
void release(std::vector<wire::ShareFetchResponse::AcquiredRecords>& acquired,
             const std::vector<OffsetRange>& failed) {
  for (auto rest : std::exchange(acquired, {})) {
    bool left = true;
    for (auto gap = std::ranges::lower_bound(failed, rest.first_offset, {}, &OffsetRange::last);
         left && gap != failed.end() && gap->first <= rest.last_offset; ++gap) {
      if (gap->first > rest.first_offset)
        acquired.push_back({rest.first_offset, gap->first - 1, rest.delivery_count});
      left = gap->last < rest.last_offset;
      if (left) rest.first_offset = gap->last + 1;
    }
    if (left) acquired.push_back(std::move(rest));
  }
}

/// Runs the record filters of one connection's Fetch and ShareFetch responses, on worker threads.
class FetchRecords final : public FetchRequestFilter,
                           public FetchResponseFilter,
                           public ShareFetchRequestFilter,
                           public ShareFetchResponseFilter {
 public:
  FetchRecords(const ChooseRule& choose, const RecordCounters& counters, ShareStalls& stalls)
      : choose_(choose), counters_(counters), stalls_(stalls) {}

  /// In a fetch session, a request leaves out the offsets that have not changed, and may come over
  /// any connection. So there are no sessions, and clients fall back to whole requests.
  Later<RequestResult> on_fetch_request(Request<wire::FetchRequest> request,
                                        Context& context) override {
    const wire::FetchRequest& body = request.body();
    if (body.replica_id != -1 || body.replica_state.replica_id != -1) {
      warnings_.log(context, "refused a fetch as a replica");
      return context.request_result().error(ErrorCode::ClusterAuthorizationFailed);
    }
    if (body.session_epoch != 0 && body.session_epoch != no_session) {
      return context.request_result().respond(
          wire::FetchResponse{.error_code = ErrorCode::FetchSessionIdNotFound});
    }
    if (body.session_epoch == 0) request.edit().session_epoch = no_session;
    Positions positions;
    for (const auto& topic : body.topics) {
      for (const auto& partition : topic.partitions)
        positions[{topic_key(topic), partition.partition}] = partition.fetch_offset;
    }
    request.carry(std::move(positions));
    return context.forward_request();
  }

  Later<ResponseResult> on_fetch_response(Response<wire::FetchResponse> response,
                                          Context& context) override {
    return filter_response(response, context);
  }

  /// A ShareFetch acquires records, so a refused topic must not reach the broker.
  Later<RequestResult> on_share_fetch_request(Request<wire::ShareFetchRequest> request,
                                              Context& context) override {
    const auto hides = [&](const std::string& topic) {
      const auto rule = choose_(topic, context);
      return rule && rule->options().hides && !rule->options().observe;
    };
    if (std::ranges::any_of(shared_, hides))
      co_return context.request_result().close(share_session_overreaches);

    const auto names = co_await name_topics(request.body().topics, context);
    std::vector<SharedTopic> refused;
    for (std::size_t i = names.size(); i-- > 0;) {
      if (names[i].error == ErrorCode::None && !hides(names[i].name)) {
        shared_.insert(names[i].name);
        continue;
      }
      auto& topics = request.edit().topics;
      refused.push_back(refusal(topics[i], names[i]));
      if (!names[i].name.empty())
        warnings_.log(
            context,
            formatted("refused a share group the topic {}, as it would lose the hidden records",
                      names[i].name));
      topics.erase(topics.begin() + static_cast<std::ptrdiff_t>(i));
    }
    if (!refused.empty()) request.carry(std::move(refused));
    if (co_await is_stalled(context)) {
      // The request then acquires nothing, and its acknowledgements still count.
      request.edit().max_records = 0;
      co_await context.sleep(error_pause);
    }
    co_return context.forward_request();
  }

  Later<ResponseResult> on_share_fetch_response(Response<wire::ShareFetchResponse> response,
                                                Context& context) override {
    ResponseResult result = co_await filter_response(response, context);
    if (const auto* const refused = response.carried<std::vector<SharedTopic>>()) {
      std::ranges::copy(*refused, std::back_inserter(response.edit().responses));
      if (response.body().responses.size() == refused->size()) co_await context.sleep(error_pause);
    }
    co_return std::move(result);
  }

 private:
  struct Job {
    std::size_t topic;
    std::size_t place;
    std::shared_ptr<const RecordRule> rule;
    FetchedPartition fetched;
    FilteredPartition filtered;
  };

  /// Whether a topic of this connection's share session cannot be filtered for now.
  Later<bool> is_stalled(Context& context) {
    for (const std::string& topic : shared_) {
      const auto rule = stalls_.has(topic) ? choose_(topic, context) : nullptr;
      if (!rule) continue;
      bool lasts = false;
      co_await run_in_parallel(
          1, [&](std::size_t) { lasts = stalls_.lasts(topic, *rule); }, context);
      if (!lasts) continue;
      warnings_.log(context, formatted("a share group waits until {} can be judged", topic));
      co_return true;
    }
    co_return false;
  }

  static SharedTopic refusal(const wire::ShareFetchRequest::FetchTopic& topic,
                             const TopicName& name) {
    const bool named = name.error == ErrorCode::None;
    const ErrorCode code = named ? ErrorCode::TopicAuthorizationFailed : name.error;
    SharedTopic answer{.topic_id = topic.topic_id};
    for (const auto& partition : topic.partitions) {
      answer.partitions.push_back(
          {.partition_index = partition.partition_index,
           .error_code = code,
           .error_message =
               named ? std::optional("a share group cannot read a filtered topic") : std::nullopt,
           .acknowledge_error_code =
               partition.acknowledgement_batches.empty() ? ErrorCode::None : code,
           .current_leader = {.leader_id = -1, .leader_epoch = -1},
           .records = Bytes()});
    }
    return answer;
  }

  static FetchedPartition describe(const Response<wire::FetchResponse>& response, const auto& topic,
                                   const auto& partition) {
    FetchedPartition fetched{partition.partition_index, *partition.records};
    if (const auto* const positions = response.carried<Positions>()) {
      const auto found = positions->find({topic_key(topic), partition.partition_index});
      if (found != positions->end()) fetched.from = std::max<std::int64_t>(found->second, 0);
    }
    if (partition.aborted_transactions) {
      for (const auto& each : *partition.aborted_transactions)
        fetched.aborted.push_back({each.producer_id, each.first_offset});
    }
    return fetched;
  }

  static FetchedPartition describe(const Response<wire::ShareFetchResponse>& /*response*/,
                                   const auto& /*topic*/, const auto& partition) {
    FetchedPartition fetched{.partition = partition.partition_index,
                             .records = *partition.records,
                             .acquired = std::vector<OffsetRange>()};
    for (const auto& range : partition.acquired_records)
      fetched.acquired->push_back({range.first_offset, range.last_offset});
    std::ranges::sort(*fetched.acquired, {}, &OffsetRange::first);
    return fetched;
  }

  static void fail_partition(auto& partition, ErrorCode code) {
    partition.error_code = code;
    partition.records = Bytes();
    if constexpr (requires { partition.acquired_records; }) partition.acquired_records.clear();
  }

  template <typename M>
  Later<ResponseResult> filter_response(Response<M> response, Context& context) {
    const auto& topics = response.body().responses;
    const auto any_records = [](const auto& topic) {
      return std::ranges::any_of(topic.partitions,
                                 [](const auto& each) { return has_records(each); });
    };
    if (std::ranges::none_of(topics, any_records)) co_return context.forward_response();

    const auto names = co_await name_topics(topics, context);
    const auto deadline = context.executor()->now() + filtering_time;
    std::vector<Job> jobs;
    for (std::size_t topic = 0; topic < topics.size(); ++topic) {
      if (!any_records(topics[topic])) continue;
      if (names[topic].error != ErrorCode::None) {
        warnings_.log(context, "withheld records, as the broker would not name their topic");
        for (auto& partition : response.edit().responses[topic].partitions)
          fail_partition(partition, ErrorCode::UnknownTopicId);
        continue;
      }
      const auto rule = choose_(names[topic].name, context);
      if (!rule) continue;
      if (std::same_as<M, wire::ShareFetchResponse> && rule->options().hides &&
          !rule->options().observe) {
        co_return context.response_result().close(share_session_overreaches);
      }
      for (std::size_t place = 0; place < topics[topic].partitions.size(); ++place) {
        const auto& partition = topics[topic].partitions[place];
        if (!has_records(partition)) continue;
        Job& job =
            jobs.emplace_back(topic, place, rule, describe(response, topics[topic], partition));
        job.fetched.late = [deadline, executor = context.executor().get()] {
          return executor->now() > deadline;
        };
      }
    }
    co_await run_in_parallel(
        jobs.size(),
        [&](std::size_t i) { jobs[i].filtered = filter_partition(jobs[i].fetched, *jobs[i].rule); },
        context);

    for (Job& job : jobs) put_back(response, job, names[job.topic].name, context);
    if (std::ranges::none_of(topics, any_records)) co_await context.sleep(error_pause);
    co_return context.forward_response();
  }

  void put_back(const auto& response, Job& job, const std::string& topic, Context& context) {
    FilteredPartition& filtered = job.filtered;
    counters_.add(filtered.counts, *job.rule);
    if (!filtered.records && !filtered.failure &&
        (job.fetched.aborted.empty() || job.rule->options().observe))
      return;

    if (filtered.stalled && job.fetched.acquired) stalls_.note(topic, job.fetched);
    auto& partition = response.edit().responses[job.topic].partitions[job.place];
    if (filtered.records) partition.records = response.keep(*std::move(filtered.records));
    if constexpr (requires { partition.acquired_records; }) {
      release(partition.acquired_records, filtered.failed);
      filtered.blocked = filtered.failure && partition.acquired_records.empty();
      if (filtered.blocked) partition.error_message = filtered.failure->reason;
    } else if (partition.aborted_transactions) {
      partition.aborted_transactions->clear();
    }
    if (!filtered.failure) return;
    const FilteredPartition::Failure& failure = *filtered.failure;
    warnings_.log(context, formatted("{}, partition {}, offset {}: {}", topic,
                                     partition.partition_index, failure.offset, failure.reason));
    if (filtered.blocked)
      fail_partition(partition,
                     failure.retriable ? ErrorCode::KafkaStorageError : ErrorCode::CorruptMessage);
  }

  const ChooseRule& choose_;
  const RecordCounters& counters_;
  ShareStalls& stalls_;
  /// The topics that this connection's share session has been given.
  std::set<std::string> shared_;
  WarningLimiter warnings_;
};

}  // namespace

std::unique_ptr<FilterFactory> fetch_record_factory(const FactorySetup& setup, ChooseRule choose) {
  return factory_of([choose = std::move(choose),
                     counters = RecordCounters(setup, {"kept", "hidden", "would_hide"}),
                     stalls = std::make_shared<ShareStalls>()] {
    return std::make_unique<FetchRecords>(choose, counters, *stalls);
  });
}

}  // namespace sluice::proxy
