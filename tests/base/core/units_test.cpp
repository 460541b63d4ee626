#include "base/core/units.h"

#include <gtest/gtest.h>

#include "support/expect.h"

namespace sluice {
namespace {

using namespace std::chrono_literals;
using test::must;

TEST(Duration, ReadsUnitsAndSums) {
  EXPECT_EQ(must(parse_duration("250ms")), 250ms);
  EXPECT_EQ(must(parse_duration("60")), 60s);
  EXPECT_EQ(must(parse_duration("0.5")), 500ms);
  EXPECT_EQ(must(parse_duration(" 1.5 H ")), 90min);
  EXPECT_EQ(must(parse_duration("1h30m")), 90min);
  EXPECT_EQ(must(parse_duration("7d")), 168h);
}

TEST(Duration, RefusesOtherText) {
  for (const char* text : {"", "s", "-5s", "5x", "1h30", "1..2s", "1e3s", "99999999w"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
}

TEST(Size, TellsDecimalFromBinaryUnits) {
  EXPECT_EQ(must(parse_size("512")), 512U);
  EXPECT_EQ(must(parse_size("64k")), 64'000U);
  EXPECT_EQ(must(parse_size("10 MB")), 10'000'000U);
  EXPECT_EQ(must(parse_size("1.5MiB")), 1'572'864U);
  for (const char* text : {"", "MB", "-1", "1MB2", "5 parsecs"})
    EXPECT_FALSE(parse_size(text)) << text;
}

TEST(Format, GroupsDigitsAndScalesSizes) {
  EXPECT_EQ(format_count(999), "999");
  EXPECT_EQ(format_count(1'000'000), "1,000,000");
  EXPECT_EQ(format_size(812), "812 B");
  EXPECT_EQ(format_size(4'200'000), "4.2 MB");
  EXPECT_EQ(format_size(999'999), "1.0 MB");
}

}  // namespace
}  // namespace sluice
