#include "proxy/chain/records/filtering.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/core/cores.h"
#include "base/core/exhaustion.h"
#include "base/core/heap_trimmer.h"
#include "kafka/protocol/compression.h"
#include "kafka/protocol/records.h"
#include "proxy/chain/configured_filter.h"

namespace sluice::proxy {
namespace {

/// A worker lets go of buffers that a rare large batch has grown beyond this.
constexpr std::size_t kept_size = 8 * mib;
/// The most records in a batch, as even one of a few bytes takes a `Record`. No client's batches
/// hold more.
constexpr std::int32_t max_records = 1'000'000;

/// The memory to claim, in multiples of a batch's size: the stored records, and a rewritten copy
/// whose buffer may grow to twice its content.
constexpr std::size_t batch_copies = 3;
/// How long a batch waits for memory: well within what clients and `filter_timeout` allow. The
/// client then asks again.
constexpr std::chrono::seconds memory_wait{5};

/// Until when this thread waits for memory.
std::chrono::steady_clock::time_point& memory_deadline() {
  thread_local std::chrono::steady_clock::time_point deadline;
  return deadline;
}

Result<> may_wait_for_memory() {
  if (std::chrono::steady_clock::now() < memory_deadline()) return {};
  return fail(Fault::Unavailable, "other large batches are using the memory that it needs");
}

struct WorkerBuffers {
  wire::Decompressor decompressor{{.own = kept_size, .patience = may_wait_for_memory}};
  std::vector<Record> records;
  std::size_t largest = 0;
};

WorkerBuffers& worker_buffers() {
  thread_local WorkerBuffers buffers;
  return buffers;
}

}  // namespace

std::vector<Header> Record::headers() const {
  std::vector<Header> all;
  wire::HeaderReader reader(stored_headers);
  for (wire::RawHeader header; reader.next(header);) all.push_back({header.name, header.value});
  if (const auto status = reader.status(); !status)
    throw std::runtime_error(status.error().message);
  return all;
}

struct RecordRule::Shelf {
  Create create;
  std::mutex mutex;
  std::vector<std::unique_ptr<RecordFilter>> idle;
};

RecordRule::RecordRule(Create create, Options options)
    : options_(options), shelf_(std::make_unique<Shelf>(std::move(create))) {}

RecordRule::~RecordRule() = default;

BorrowedFilter::~BorrowedFilter() {
  if (WorkerBuffers& buffers = worker_buffers(); buffers.largest > kept_size) {
    // The loan also covers the rewritten copy, which is freed by now but still in this heap.
    trim_own_heap();
    buffers = WorkerBuffers();
  }
  worker_buffers().decompressor.give_back();
  if (!filter_ || threw_) return;
  static const std::size_t most_idle = 2 * std::size_t{usable_cores()};
  const std::scoped_lock lock(rule_.shelf_->mutex);
  if (rule_.shelf_->idle.size() < most_idle) rule_.shelf_->idle.push_back(std::move(filter_));
}

Result<std::span<const Record>> BorrowedFilter::open(const wire::Batch& batch) {
  // A rewritten batch gets a new checksum, which must not vouch for damage.
  SLUICE_TRY(wire::check_crc(batch));
  if (batch.header.record_count > max_records) {
    return fail(Fault::Invalid, "a batch has {} records, and a record filter takes {}",
                batch.header.record_count, max_records);
  }
  WorkerBuffers& buffers = worker_buffers();
  memory_deadline() = std::chrono::steady_clock::now() + memory_wait;
  const Bytes stored = SLUICE_TRY(buffers.decompressor.records(batch, batch_copies));
  buffers.records.clear();
  wire::RecordReader reader(batch.header, stored);
  for (wire::RawRecord raw; reader.next(raw);) {
    buffers.records.emplace_back(raw.offset, raw.timestamp, raw.key, raw.value, raw.headers);
  }
  buffers.largest =
      std::max({buffers.largest, stored.size(), buffers.records.size() * sizeof(Record)});
  SLUICE_TRY(reader.status());

  try {
    if (std::unique_lock lock(rule_.shelf_->mutex); !filter_ && !rule_.shelf_->idle.empty()) {
      filter_ = std::move(rule_.shelf_->idle.back());
      rule_.shelf_->idle.pop_back();
    }
    if (!filter_) filter_ = rule_.shelf_->create();
    if (!filter_) throw std::logic_error("the rule created no filter");
    filter_->begin({partition_, buffers.records, stored});
  } catch (...) {
    threw_ = true;
    if (auto exhaustion = current_exhaustion()) return fail(*std::move(exhaustion));
    return fail(filter_ ? Fault::Invalid : Fault::Unavailable, "{}", describe_current_exception());
  }
  return buffers.records;
}

RecordVerdict BorrowedFilter::guarded(const auto& ask) {
  try {
    return ask();
  } catch (...) {
    threw_ = true;
    // Exhaustion says nothing of the record, which must not be hidden or rejected for it.
    if (auto exhaustion = current_exhaustion())
      return {RecordVerdict::Kind::Retry, std::move(exhaustion->message)};
    return {RecordVerdict::Kind::Fail, describe_current_exception()};
  }
}

RecordVerdict BorrowedFilter::on_fetch(const Record& record) {
  return guarded([&] { return filter_->on_fetch(record); });
}

RecordVerdict BorrowedFilter::on_produce(const Record& record) {
  return guarded([&] { return filter_->on_produce(record); });
}

RecordCounters::RecordCounters(const FactorySetup& setup, Names names)
    : passed_(&setup.counter(names.passed)),
      replaced_(&setup.counter("replaced")),
      withheld_(&setup.counter(names.withheld)),
      would_withhold_(&setup.counter(names.would_withhold)),
      failed_(&setup.counter("failed")) {}

void RecordCounters::add(const RecordCounts& counts, const RecordRule& rule) const {
  const bool observe = rule.options().observe;
  *passed_ += counts.passed;
  *(observe ? passed_ : replaced_) += counts.replaced;
  *(observe ? would_withhold_ : withheld_) += counts.withheld;
  *failed_ += counts.failed;
}

void WarningLimiter::log(Context& context, std::string text) {
  constexpr std::chrono::seconds memory{10};
  constexpr std::size_t most = 16;
  const auto now = context.executor()->now();
  std::erase_if(recent_, [&](const auto& said) { return now >= said.second + memory; });
  if (recent_.size() == most) return;
  const auto [said, fresh] = recent_.try_emplace(std::move(text), now);
  if (fresh) context.log(LogLevel::Warning, said->first);
}

Later<std::vector<TopicName>> name_keys(std::vector<TopicKey> topics, Context& context) {
  std::vector<wire::Uuid> ids;
  for (const auto& [name, id] : topics) {
    if (name.empty()) ids.push_back(id);
  }
  TopicNames found = co_await context.topic_names(std::move(ids));
  std::vector<TopicName> names;
  names.reserve(topics.size());
  for (auto& [name, id] : topics)
    names.push_back(name.empty() ? found.at(id) : TopicName{std::move(name)});
  co_return std::move(names);
}

Later<Done> run_in_parallel(std::size_t count, std::function<void(std::size_t)> work,
                            Context& context) {
  static const std::size_t cores = usable_cores();
  std::atomic<std::size_t> next = 0;
  std::vector<Later<Done>> shares;
  shares.reserve(cores);
  std::exception_ptr failure;
  try {
    while (shares.size() < std::min(count, cores)) {
      shares.push_back(context.offload([&] {
        for (std::size_t i = next++; i < count; i = next++) work(i);
        return Done();
      }));
    }
  } catch (...) {
    failure = std::current_exception();
  }
  // Every worker has to end before a failure frees what the others use.
  for (Later<Done>& share : shares) {
    try {
      co_await std::move(share);
    } catch (...) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  co_return Done();
}

}  // namespace sluice::proxy
