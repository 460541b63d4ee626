#include "base/core/timestamp.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "base/core/time_range.h"
#include "support/expect.h"

namespace sluice {
namespace {

constexpr Timestamp now = 1'760'000'000'000;  // 2025-10-09T08:53:20Z

Timestamp at(std::string_view text) { return test::must(parse_time(text, now)); }

TEST(ParseTime, ReadsZonedTimes) {
  EXPECT_EQ(at("2025-10-09T08:53:20Z"), now);
  EXPECT_EQ(at("2025-10-09 08:53:20.119999z"), now + 119);
  EXPECT_EQ(at("2025-10-09T08:53:20,5Z"), now + 500);
  EXPECT_EQ(at("2025-10-09T14:23:20+05:30"), now);
  EXPECT_EQ(at("2025-10-09 03:53:20 -0500"), now);
  EXPECT_EQ(at("2025-10-09T10:53+02"), now - 20'000);
}

TEST(ParseTime, TakesOtherTimesAsLocal) {
  setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
  EXPECT_EQ(at("2025-10-09 10:53:20"), now);
  EXPECT_EQ(at("2025-01-02"), at("2025-01-01T23:00Z"));
  unsetenv("TZ");
}

TEST(ParseTime, ReadsEpochAndRelativeTimes) {
  EXPECT_EQ(at("1760000000119"), now + 119);
  EXPECT_EQ(at("now"), now);
  EXPECT_EQ(at("-15m"), now - 900'000);
}

TEST(ParseTime, RefusesImpossibleTimes) {
  for (const char* text : {"", "-5", "yesterday", "2025-02-30", "2025-13-01", "2025-10-09T25:00",
                           "2025-10-09T", "2025-1-09", "2025-10-09T8:53", "2025-10-09T08:53:61",
                           "2025-10-09T08+24", "09/10/2025", "2025-10-09T08:53:20Zed"}) {
    EXPECT_FALSE(parse_time(text, now)) << text;
  }
}

TEST(ParseEndTime, CoversAllThatItNames) {
  const auto end = [](std::string_view text) { return test::must(parse_end_time(text, now)); };
  EXPECT_EQ(end("2026-12-31Z"), at("2026-12-31T23:59:59.999Z"));
  EXPECT_EQ(end("2025-10-09T08Z"), at("2025-10-09T08:59:59.999Z"));
  EXPECT_EQ(end("2025-10-09T10:53+02"), at("2025-10-09T08:53:59.999Z"));
  EXPECT_EQ(end("2025-10-09T08:53:20Z"), now + 999);
  EXPECT_EQ(end("2025-10-09T08:53:20.000Z"), now);
  EXPECT_EQ(end("1760000000000"), now);
  EXPECT_EQ(end("-15m"), now - 900'000);
  EXPECT_FALSE(parse_end_time("2025-02-29", now));
  setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
  EXPECT_EQ(end("2025-03-30") + 1 - at("2025-03-30"), 23 * 3'600'000);
  EXPECT_EQ(end("2025-10-26") + 1 - at("2025-10-26"), 25 * 3'600'000);
  unsetenv("TZ");
}

TEST(UtcTime, KeepsMillisecondsAndOddValues) {
  std::string out;
  append_utc_time(out, now + 19);
  append_utc_time(out, -1);
  EXPECT_EQ(out, "2025-10-09T08:53:20.019Z-1");
}

}  // namespace
}  // namespace sluice
