#include "kafka/direct/slicer.h"

#include <gtest/gtest.h>

#include "base/text/dice.h"
#include "kafka/protocol/batch_builder.h"

namespace sluice::client::direct {
namespace {

/// A far partition whose slices advance in a random order, which no real link can be made to do.
class FarLog final : public SliceFetcher {
 public:
  explicit FarLog(unsigned seed) : dice_(seed) {
    std::size_t size = 10;
    for (Offset offset = 0; batches.size() < 300; offset += dice_.one_in(20) ? 200 : 0) {
      if (dice_.one_in(60)) size = 1 + dice_.below(300);
      wire::BatchBuilder builder;
      for (std::size_t left = 1 + dice_.below(5); left > 0; --left)
        builder.add(offset++, 0, {}, std::string(size, 'x'));
      batches.push_back(builder.finish());
      end = offset;
    }
  }

  void start(JobId id, const TopicPartition& partition, Offset from, Offset to) override {
    start_slice(id, partition, from, to, {});
  }
  void start_slice(JobId id, const TopicPartition&, Offset from, Offset to, Hints hints) override {
    ASSERT_LT(from, to);
    jobs_.push_back({id, from, to});
    most_jobs = std::max(most_jobs, jobs_.size());
    checks += hints.last_epoch == 7 ? 1 : 0;
  }
  void end_at(JobId id, Offset to) override {
    for (Job& job : jobs_) job.to = job.id == id ? std::max(to, job.from + 1) : job.to;
  }
  void cancel(JobId id) override {
    std::erase_if(jobs_, [id](const Job& job) { return job.id == id; });
  }
  bool is_far(const TopicPartition&) override { return true; }

  std::optional<FetchEvent> next() override {
    if (jobs_.empty()) return std::nullopt;
    Job& job = jobs_[dice_.below(jobs_.size())];
    Chunk chunk{.job = job.id, .next = job.to, .sender_epoch = leader_epoch, .last_epoch = 7};
    const auto batch = std::ranges::lower_bound(batches, job.from, {}, last_offset);
    if (batch != batches.end() && wire::parse_batch(*batch)->header.base_offset < job.to) {
      if (batch - batches.begin() == failing) {
        cancel(chunk.job);
        return Failed{chunk.job, {Fault::Corrupt, "a batch is corrupt"}};
      }
      chunk.batches = {*batch};
      chunk.next = last_offset(*batch) + 1;
    }
    job.from = chunk.next;
    if (job.from >= job.to) cancel(chunk.job);
    return chunk;
  }

  static Offset last_offset(Bytes batch) { return wire::parse_batch(batch)->header.last_offset(); }

  std::vector<std::string> batches;
  Offset end = 0;
  std::ptrdiff_t failing = -1;
  std::int32_t leader_epoch = 7;
  std::size_t most_jobs = 0;
  /// How many slices were told the epoch of the batch before them.
  int checks = 0;

 private:
  struct Job {
    JobId id;
    Offset from;
    Offset to;
  };

  test::Dice dice_;
  std::vector<Job> jobs_;
};

TEST(Slicer, GivesEachBatchOnceAndInOrderUpToAFailure) {
  std::size_t widest = 0;
  int checks = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    auto owned = std::make_unique<FarLog>(seed);
    FarLog& log = *owned;
    if (seed % 3 == 0) log.failing = 100 + seed;
    const auto fetcher = with_slicing(std::move(owned), {.slice_size = 500, .most_slices = 4});
    fetcher->start(1, {"t", 0}, 0, log.end);

    std::vector<std::string> given;
    Offset reached = 0;
    bool failed = false;
    while (const auto event = fetcher->next()) {
      ASSERT_FALSE(failed);
      failed = std::holds_alternative<Failed>(*event);
      if (failed) continue;
      const auto& chunk = std::get<Chunk>(*event);
      ASSERT_EQ(chunk.job, 1U);
      ASSERT_GT(chunk.next, std::exchange(reached, chunk.next));
      given.insert(given.end(), chunk.batches.begin(), chunk.batches.end());
      if (seed % 2 == 1 && given.size() == 50) log.leader_epoch = 8;
    }
    EXPECT_EQ(failed, log.failing >= 0);
    EXPECT_EQ(given, std::vector(log.batches.begin(),
                                 failed ? log.batches.begin() + log.failing : log.batches.end()));
    EXPECT_TRUE(seed % 2 == 1 || log.checks == 0);
    widest = std::max(widest, log.most_jobs);
    checks += log.checks;
  }
  EXPECT_EQ(widest, 4U);
  EXPECT_GT(checks, 5) << "a new leader has to be asked whether it has the last batch";
}

}  // namespace
}  // namespace sluice::client::direct
