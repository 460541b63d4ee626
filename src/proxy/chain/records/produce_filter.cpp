#include <map>

#include "proxy/chain/produce_split.h"
#include "proxy/chain/records/filtering.h"
#include "sluice/proxy/apis/produce.h"

namespace sluice::proxy {
namespace {

using wire::ErrorCode;
using Kind = RecordVerdict::Kind;

/// The most record errors that are reported for a batch, so that an answer stays small. The other
/// records fail with the batch all the same.
constexpr std::size_t max_record_errors = 1000;
/// The one error for "not now" that every producer retries, and that ends no transaction.
constexpr ErrorCode try_again = ErrorCode::NotEnoughReplicas;

/// One partition's data in a request.
struct Job {
  std::shared_ptr<const RecordRule> rule;
  std::int32_t partition = 0;
  Bytes records;
  /// Its code stays `None` if the batch may be written.
  Rejection rejection;
  std::optional<wire::BatchHeader> header;
  RecordCounts counts;

  void refuse(ErrorCode code, std::string message) {
    rejection.code = code;
    rejection.message = std::move(message);
  }
};

/// A partition's data has to be exactly one batch, and no control batch, as for a broker.
Result<wire::Batch> only_batch(Bytes records) {
  const wire::Batch batch = SLUICE_TRY(wire::parse_batch(records));
  if (batch.bytes.size() != records.size())
    return fail(Fault::Invalid, "a partition has more than one batch");
  if (batch.header.control()) return fail(Fault::Invalid, "a client may not write a control batch");
  return batch;
}

void check_batch(Job& job) {
  const auto batch = only_batch(job.records);
  BorrowedFilter filter(*job.rule, job.partition);
  const auto records = batch.and_then([&](const wire::Batch& whole) { return filter.open(whole); });
  if (batch) job.header = batch->header;
  if (!records) {
    ++job.counts.failed;
    // Damage on the way is worth sending again.
    const bool damaged = batch && !wire::check_crc(*batch);
    return job.refuse(damaged                                       ? ErrorCode::CorruptMessage
                      : records.error().fault == Fault::Unavailable ? try_again
                                                                    : ErrorCode::InvalidRecord,
                      records.error().message);
  }
  auto& errors = job.rejection.records;
  for (std::size_t index = 0; index < records->size(); ++index) {
    RecordVerdict verdict = filter.on_produce((*records)[index]);
    if (verdict.kind == Kind::Pass) {
      ++job.counts.passed;
    } else if (verdict.kind == Kind::Retry) {
      ++job.counts.failed;
      // A batch that is already known to be bad will stay so.
      if (errors.empty()) return job.refuse(try_again, std::move(verdict.reason));
      break;
    } else {
      ++job.counts.withheld;
      if (errors.size() < max_record_errors)
        errors.push_back({static_cast<std::int32_t>(index), std::move(verdict.reason)});
    }
  }
  if (errors.empty()) return;
  job.refuse(
      ErrorCode::InvalidRecord,
      formatted("{} of the batch's {} records are invalid; record {}: {}", job.counts.withheld,
                records->size(), errors[0].batch_index, *errors[0].batch_index_error_message));
}

/// Runs the record filters of one connection's Produce requests, on worker threads.
class ProduceRecords final : public ProduceRequestFilter, public ProduceResponseFilter {
 public:
  ProduceRecords(const ChooseRule& choose, const RecordCounters& counters)
      : choose_(choose), counters_(counters) {}

  Later<RequestResult> on_produce_request(Request<wire::ProduceRequest> request,
                                          Context& context) override {
    const auto& topics = request.body().topic_data;
    const auto names = co_await name_topics(topics, context);

    std::vector<Rejection> rejections;
    std::vector<Job> jobs;
    for (std::size_t topic = 0; topic < topics.size(); ++topic) {
      const bool named = names[topic].error == ErrorCode::None;
      const auto rule = named ? choose_(names[topic].name, context) : nullptr;
      for (std::size_t place = 0; place < topics[topic].partition_data.size(); ++place) {
        const auto& data = topics[topic].partition_data[place];
        if (!named) rejections.push_back({topic, place, names[topic].error});
        if (rule) jobs.push_back({rule, data.index, data.records.value_or(""), {topic, place}});
      }
    }
    if (!rejections.empty())
      warnings_.log(context, "rejected records, as the broker would not name their topic");
    co_await run_in_parallel(jobs.size(), [&](std::size_t i) { check_batch(jobs[i]); }, context);

    for (Job& job : jobs) {
      counters_.add(job.counts, *job.rule);
      if (job.rule->options().observe) continue;
      const std::string& topic = names[job.rejection.topic].name;
      keep_order(topic, job);
      if (job.rejection.code == ErrorCode::None) continue;
      warnings_.log(context, formatted("rejected a batch for {}, partition {}: {}", topic,
                                       job.partition, *job.rejection.message));
      rejections.push_back(std::move(job.rejection));
    }
    co_return reject_partitions(request, std::move(rejections), context);
  }

  Later<ResponseResult> on_produce_response(Response<wire::ProduceResponse> response,
                                            Context& context) override {
    merge_rejections(response);
    return context.forward_response();
  }

 private:
  /// A broker that knows nothing of an idempotent producer yet takes any sequence from it. So the
  /// batches in flight behind one that is to be sent again must not get there first.
  void keep_order(const std::string& topic, Job& job) {
    if (!job.header || job.header->producer_id < 0) return;
    const wire::BatchHeader& batch = *job.header;
    if (const auto owed = owed_.find({topic, job.partition}); owed != owed_.end()) {
      wire::BatchHeader& last = owed->second;
      // A producer goes back to the first batch that it still owes. That may not be the first that
      // was refused here, which could have got to another leader.
      if (batch.producer_id == last.producer_id && batch.producer_epoch == last.producer_epoch &&
          batch.base_sequence > last.base_sequence) {
        last = batch;
        job.rejection.records.clear();
        return job.refuse(try_again, "an earlier batch has to be sent again first");
      }
      owed_.erase(owed);
    }
    if (job.rejection.code == try_again) owed_[{topic, job.partition}] = batch;
  }

  const ChooseRule& choose_;
  const RecordCounters& counters_;
  /// The last batch of each partition that was told to come again.
  std::map<std::pair<std::string, std::int32_t>, wire::BatchHeader> owed_;
  WarningLimiter warnings_;
};

}  // namespace

std::unique_ptr<FilterFactory> produce_record_factory(const FactorySetup& setup,
                                                      ChooseRule choose) {
  return factory_of([choose = std::move(choose),
                     counters = RecordCounters(setup, {"accepted", "rejected", "would_reject"})] {
    return std::make_unique<ProduceRecords>(choose, counters);
  });
}

}  // namespace sluice::proxy
