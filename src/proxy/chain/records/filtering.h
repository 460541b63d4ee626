#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kafka/protocol/batch.h"
#include "proxy/chain/topic_cache.h"
#include "sluice/proxy/record_filter.h"

// What the record filtering of fetches and of produces has in common.

namespace sluice::proxy {

/// One of a rule's filters, on loan to a worker thread. It goes back to the rule afterwards, unless
/// it has thrown. Its exceptions become verdicts.
class BorrowedFilter {
 public:
  BorrowedFilter(const RecordRule& rule, std::int32_t partition)
      : rule_(rule), partition_(partition) {}
  BorrowedFilter(const BorrowedFilter&) = delete;
  BorrowedFilter& operator=(const BorrowedFilter&) = delete;
  ~BorrowedFilter();

  /// Checks and splits a batch, and shows it to the filter. The records last until this thread
  /// opens another. `Fault::Unavailable` is worth a retry.
  Result<std::span<const Record>> open(const wire::Batch& batch);

  RecordVerdict on_fetch(const Record& record);
  RecordVerdict on_produce(const Record& record);

 private:
  RecordVerdict guarded(const auto& ask);

  const RecordRule& rule_;
  std::int32_t partition_;
  std::unique_ptr<RecordFilter> filter_;
  bool threw_ = false;
};

/// How many records got each kind of verdict.
struct RecordCounts {
  std::uint64_t passed = 0;
  std::uint64_t replaced = 0;
  std::uint64_t withheld = 0;
  std::uint64_t failed = 0;
};

/// A factory's metrics, to which any thread may add `RecordCounts`.
class RecordCounters {
 public:
  /// The names of the events that differ between fetching and producing.
  struct Names {
    const char* passed;
    const char* withheld;
    const char* would_withhold;
  };

  RecordCounters(const FactorySetup& setup, Names names);
  void add(const RecordCounts& counts, const RecordRule& rule) const;

 private:
  Counter* passed_;
  Counter* replaced_;
  Counter* withheld_;
  Counter* would_withhold_;
  Counter* failed_;
};

/// One connection's warnings. A client that is stuck asks again and again, so they are rationed.
class WarningLimiter {
 public:
  void log(Context& context, std::string text);

 private:
  std::map<std::string, Clock::time_point> recent_;
};

/// The name of each topic, in the same order. It may ask the broker about ids.
Later<std::vector<TopicName>> name_keys(std::vector<TopicKey> topics, Context& context);

/// The name of each of a message's topic entries, in the same order.
Later<std::vector<TopicName>> name_topics(const auto& topics, Context& context) {
  std::vector<TopicKey> keys;
  keys.reserve(topics.size());
  for (const auto& topic : topics) keys.push_back(topic_key(topic));
  return name_keys(std::move(keys), context);
}

/// Calls `work(i)` for each `i` below `count`, on as many workers as there are cores.
Later<Done> run_in_parallel(std::size_t count, std::function<void(std::size_t)> work,
                            Context& context);

}  // namespace sluice::proxy
