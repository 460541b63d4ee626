#include "server/api/throttle.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

namespace sluice::server {
namespace {

using namespace std::chrono_literals;

constexpr Throttle::Clock::time_point start{1h};

/// How many of 100 attempts at one moment get through. `#` stands for the attempt's number.
int let_through(Throttle& throttle, const std::string& name, const std::string& address,
                Throttle::Clock::time_point now = start) {
  int count = 0;
  for (int i = 0; i < 100; ++i) {
    const auto numbered = [&](std::string text) {
      if (text.contains('#')) text.replace(text.find('#'), 1, std::to_string(i));
      return text;
    };
    if (!throttle.charge(numbered(name), numbered(address), now)) ++count;
  }
  return count;
}

TEST(Throttle, CountsByNameByAddressAndByBoth) {
  const std::tuple<const char*, const char*, int> cases[] = {
      {"ops", "192.0.2.1", 5},   {"ops#", "192.0.2.1", 30},    {"ops", "192.0.2.#", 20},
      {"ops", "2001:db8::#", 5}, {"ops", "2001:db8:#::1", 20}, {"ops#", "192.0.2.#", 100}};
  for (const auto& [name, address, count] : cases) {
    Throttle throttle;
    EXPECT_EQ(let_through(throttle, name, address), count) << name << " " << address;
  }
}

TEST(Throttle, SaysHowLongToWaitAndRefusalsDoNotAddToIt) {
  Throttle throttle;
  let_through(throttle, "ops", "192.0.2.1");
  EXPECT_EQ(throttle.charge("ops", "192.0.2.1", start), 30s);
  EXPECT_EQ(throttle.charge("ops", "192.0.2.1", start + 29'999ms), 1s);
  EXPECT_EQ(let_through(throttle, "ops", "192.0.2.1", start + 30s), 1);
  EXPECT_EQ(let_through(throttle, "ops", "192.0.2.1", start + 24h), 5);
}

TEST(Throttle, OneGuesserNeverKeepsTheUserOut) {
  Throttle throttle;
  int guesses = 0;
  for (auto now = start; now < start + 1h; now += 1s) {
    while (!throttle.charge("ops", "192.0.2.1", now)) ++guesses;
    ASSERT_FALSE(throttle.charge("ops", "192.0.2.2", now));
    throttle.refund("ops", "192.0.2.2");
  }
  EXPECT_EQ(guesses, 5 + 119);
}

TEST(Throttle, ARightPasswordBuysNoGuesses) {
  Throttle throttle;
  int guesses = 0;
  for (int i = 0; i < 100; ++i) {
    if (!throttle.charge("own", "192.0.2.1", start)) throttle.refund("own", "192.0.2.1");
    if (!throttle.charge(std::to_string(i), "192.0.2.1", start)) ++guesses;
  }
  EXPECT_EQ(guesses, 30);
}

TEST(Throttle, ParallelGuessesGainNothing) {
  Throttle throttle;
  std::atomic<int> count = 0;
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads)
    thread = std::jthread([&] { count += let_through(throttle, "ops", "192.0.2.1"); });
  threads.clear();
  EXPECT_EQ(count, 5);
}

TEST(Throttle, AFloodFillsItWithoutClearingAnyCount) {
  Throttle throttle(30);
  let_through(throttle, "ops", "192.0.2.200");
  EXPECT_EQ(let_through(throttle, "ops#", "192.0.2.#"), 9);
  EXPECT_EQ(let_through(throttle, "ops", "192.0.2.200"), 0);
  EXPECT_EQ(let_through(throttle, "new#", "192.0.2.#", start + 1h), 10);
}

}  // namespace
}  // namespace sluice::server
