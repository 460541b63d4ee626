#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kafka/protocol/batch.h"
#include "sluice/proxy/record_filter.h"

// What the two directions of record filtering share.

namespace sluice::proxy {

/// One of a rule's filters, for a worker thread. It goes back to the rule afterwards. One that has
/// thrown does not.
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

  RecordVerdict judge_fetched(const Record& record);
  RecordVerdict judge_produced(const Record& record);

 private:
  RecordVerdict judge(const auto& ask);

  const RecordRule& rule_;
  std::int32_t partition_;
  std::unique_ptr<RecordFilter> filter_;
  bool threw_ = false;
};

/// Numbers of records.
struct RecordCounts {
  std::uint64_t passed = 0;
  std::uint64_t replaced = 0;
  std::uint64_t withheld = 0;
  std::uint64_t failed = 0;
};

/// Where a factory's `RecordCounts` add up.
class RecordCounters {
 public:
  /// Each is the name of an event.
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

/// The names of topics that a message gives by name or by id, in the same order.
Later<std::vector<TopicName>> name_topics(std::vector<std::pair<std::string, wire::Uuid>> topics,
                                          Context& context);

/// Calls `work(i)` for each `i` below `count`, on as many workers as there are cores.
Later<Done> share_out(std::size_t count, std::function<void(std::size_t)> work, Context& context);

}  // namespace sluice::proxy
