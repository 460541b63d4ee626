#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "base/core/memory_pool.h"
#include "engine/scan/memory_source.h"
#include "engine/scan/reading.h"
#include "support/expect.h"

namespace sluice::scan {
namespace {

/// Each partition has a small record, and then a batch that is too large for a read's own buffer.
class LargeBatch : public testing::Test {
 protected:
  static constexpr int records = 12;

  LargeBatch() {
    std::vector<test::StoredRecord> batch(records, {.value = std::string(256 * kib, 'x')});
    for (int offset = 0; auto& record : batch) record.offset = offset++;
    log.append_values({"small"}).append(batch, wire::Compression::Zstd);
  }
  ~LargeBatch() override {
    EXPECT_EQ(memory.unpacked.lent() + memory.output.lent(), 0);
    memory.resize(LargeBatchMemory::usual_size());
    memory.largest_loan = largest_loan;
  }

  test::Reading read_log(ReadRequest request, std::size_t padding = 0) const {
    test::MemorySource source(1);
    source.logs[0] = log;
    request.memory = 8 * mib;
    return test::read_places(std::move(request), source, padding);
  }

  MemoryPool::Loan take_all() {
    return test::must(memory.unpacked.borrow(1024 * mib, [] { return Result<>(); }));
  }

  LargeBatchMemory& memory = LargeBatchMemory::shared();
  const std::size_t largest_loan = memory.largest_loan;
  test::Log log;
};

TEST_F(LargeBatch, WaitsForMemoryAndThenIsRead) {
  auto held = take_all();
  auto reading = std::async(std::launch::async, [&] { return read_log({}); });
  while (memory.unpacked.waiting() == 0) std::this_thread::yield();
  held = {};
  EXPECT_EQ(reading.get().places.size(), records + 1);
}

TEST_F(LargeBatch, AWaitingReadMeetsItsTimeCeilingAndGoesOnByCursor) {
  for (const bool newest : {false, true}) {
    auto held = take_all();
    const auto first = read_log(
        {.search = {.newest = newest, .max_time = {.most = std::chrono::milliseconds(100)}}});
    EXPECT_EQ(first.summary.stop, Stop::TimeCeiling);
    EXPECT_LE(first.places.size(), 1);
    held = {};
    EXPECT_EQ(first.places.size() + read_log(test::continued({}, first)).places.size(),
              records + 1);
  }
}

TEST_F(LargeBatch, ReadsTakeTurnsWithNoMemoryToSpare) {
  memory.resize(0);
  std::vector<std::future<test::Reading>> readings;
  for (const bool newest : {false, true, false, true}) {
    readings.push_back(std::async(std::launch::async, [this, newest] {
      return read_log({.search = {.newest = newest, .limit = records}}, 300 * kib);
    }));
  }
  for (int number = 0; auto& reading : readings) {
    test::Places expected;
    for (int taken = 0; taken < records; ++taken)
      expected.emplace_back(0, number % 2 == 0 ? taken : records - taken);
    EXPECT_EQ(reading.get().places, expected) << number;
    ++number;
  }
}

TEST_F(LargeBatch, OneThatCouldNeverFitFailsTheReadInItsPlace) {
  memory.largest_loan = 2 * mib;
  const auto reading = read_log({});
  EXPECT_EQ(reading.places, (test::Places{{0, 0}}));
  EXPECT_EQ(reading.summary.error.value().message,
            "t partition 0: the batch at offset 1 cannot be read: its records take more than the "
            "2.1 MB that Sluice's memory limit allows");
}

class ExhaustedSink final : public Sink {
 public:
  explicit ExhaustedSink(bool in_worker) : in_worker_(in_worker) {}

  std::unique_ptr<Renderer> renderer() override { return std::make_unique<Failing>(in_worker_); }
  Result<> write(std::string_view /*rendered*/) override { throw std::bad_alloc(); }
  bool tick(const Progress& /*progress*/) override { return true; }

 private:
  struct Failing final : Renderer {
    explicit Failing(bool at_once) : fails(at_once) {}
    Result<> render(record::RecordView& /*record*/, std::string& out) override {
      if (fails) throw std::bad_alloc();
      out += '.';
      return {};
    }
    bool fails;
  };

  bool in_worker_;
};

TEST_F(LargeBatch, AFailedAllocationOnAnyThreadEndsTheReadByName) {
  for (const bool newest : {false, true}) {
    for (const bool in_worker : {false, true}) {
      test::MemorySource source(1);
      source.logs[0] = log;
      ExhaustedSink sink(in_worker);
      const Summary summary =
          test::must(read({.search = {.topics = {"t"}, .newest = newest}}, source, sink));
      EXPECT_EQ(summary.error.value().message, "Sluice ran out of memory");
      // After a write that failed, nobody knows which records arrived.
      EXPECT_EQ(summary.cursor.has_value(), in_worker);
    }
  }
}

}  // namespace
}  // namespace sluice::scan
