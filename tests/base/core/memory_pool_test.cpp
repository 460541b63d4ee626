#include "base/core/memory_pool.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <random>
#include <thread>

#include "base/core/exhaustion.h"
#include "support/expect.h"

namespace sluice {
namespace {

using test::must;
using test::refusal;

Result<> for_ever() { return {}; }
Result<> not_at_all() { return fail(Fault::Cancelled, "gave up"); }

TEST(MemoryPool, LendsWhatFitsAndLetsAWaitEnd) {
  MemoryPool pool(100);
  auto first = must(pool.borrow(60, not_at_all));
  EXPECT_EQ(refusal(pool.borrow(41, not_at_all)), "gave up");
  EXPECT_EQ(pool.waiting(), 0);
  first.shrink_to(59);
  EXPECT_TRUE(pool.borrow(41, not_at_all));
  first = {};
  EXPECT_EQ(pool.lent(), 0);
}

TEST(MemoryPool, ALoanLargerThanThePoolGoesAloneAndIsNotOvertaken) {
  MemoryPool pool(100);
  auto small = must(pool.borrow(1, for_ever));
  auto large = std::async(std::launch::async, [&] { return pool.borrow(500, for_ever); });
  while (pool.waiting() == 0) std::this_thread::yield();
  EXPECT_FALSE(pool.borrow(1, not_at_all));
  small = {};
  const auto loan = must(large.get());
  EXPECT_EQ(pool.lent(), 500);
  EXPECT_FALSE(pool.borrow(1, not_at_all));
}

TEST(MemoryPool, ASpareLoanLeavesAsMuchForOthers) {
  MemoryPool pool(100);
  const auto first = pool.borrow_spare(1000);
  EXPECT_EQ(first.size(), 50);
  EXPECT_EQ(pool.borrow_spare(1000).size(), 25);
  pool.resize(10);
  EXPECT_EQ(pool.borrow_spare(1000).size(), 0);
}

TEST(MemoryPool, ThreadsNeverHoldMoreThanItHas) {
  MemoryPool pool(100);
  std::atomic<std::size_t> held = 0;
  std::vector<std::jthread> threads(8);
  for (unsigned seed = 0; auto& thread : threads) {
    thread = std::jthread([&, random = std::minstd_rand(++seed)]() mutable {
      for (int round = 0; round < 100; ++round) {
        const auto loan = must(pool.borrow(1 + random() % 100, for_ever));
        EXPECT_LE(held += loan.size(), 100);
        held -= loan.size();
      }
    });
  }
  threads.clear();
  EXPECT_EQ(pool.lent(), 0);
}

TEST(Exhaustion, IsNamedAndNoOtherExceptionIsQuoted) {
  const auto message_of = [](auto thrown) {
    return refusal(or_failure([&]() -> Result<> { throw std::move(thrown); }));
  };
  EXPECT_EQ(message_of(std::bad_alloc()), "Sluice ran out of memory");
  const auto no_thread = std::make_error_code(std::errc::resource_unavailable_try_again);
  EXPECT_TRUE(message_of(std::system_error(no_thread)).contains("cannot start a thread"));
  EXPECT_FALSE(message_of(std::runtime_error("secret")).contains("secret"));

  int tries = 0;
  outlast_exhaustion([&] {
    if (++tries < 3) throw std::bad_alloc();
  });
  EXPECT_EQ(tries, 3);
}

}  // namespace
}  // namespace sluice
