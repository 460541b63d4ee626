#include <gtest/gtest.h>

#include "base/json/number.h"
#include "engine/aggregate/exact_number.h"

namespace sluice::aggregate {
namespace {

ExactNumber number(std::string_view text) { return ExactNumber::parse(text).value(); }

std::string sum(const std::vector<std::string>& texts) {
  ExactSum total;
  for (const std::string& text : texts)
    ExactSum::cut(number(text), [&](std::int32_t place, auto limb) { total.add(place, limb); });
  return total.total().text();
}

TEST(ExactNumber, EachValueHasOneSpelling) {
  for (const char* text : {"1", "1.0", "1e0", "+01", "0.10E1", "100e-2"})
    EXPECT_EQ(number(text).text(), "1");
  EXPECT_EQ(number("-0.0").text(), "0");
  EXPECT_EQ(number("-.050").text(), "-0.05");
  EXPECT_EQ(number("12e3").text(), "12000");
  EXPECT_EQ(number("12.5e300").text(), "1.25e301");
  EXPECT_EQ(number("1e-300").text(), "1e-300");
  for (const char* text : {"", "NaN", "1 2", "0x10", "true", "1e9999999999"})
    EXPECT_FALSE(ExactNumber::parse(text)) << text;
}

TEST(ExactNumber, PackedNumbersSortByValue) {
  const std::vector<std::string> texts{"-1e30", "-100", "-12.5", "-12", "-1",  "-0.011", "-0.01",
                                       "0",     "1e-9", "0.5",   "1",   "1.1", "9",      "10"};
  for (const std::string& left : texts) {
    std::string packed;
    number(left).pack(packed);
    for (const std::string& right : texts) {
      std::string other;
      number(right).pack(other);
      EXPECT_EQ(packed <=> other, json::compare_numbers(left, right)) << left << ' ' << right;
    }
    packed += "rest";
    Bytes bytes = packed;
    EXPECT_EQ(ExactNumber::unpack(bytes).text(), number(left).text());
    EXPECT_EQ(bytes, "rest");
  }
}

TEST(ExactSum, LosesNoDigit) {
  EXPECT_EQ(sum({"0.1", "0.2"}), "0.3");
  EXPECT_EQ(sum({"0", "-0"}), "0");
  EXPECT_EQ(sum({"999999999999.999999", "0.000001"}), "1000000000000");
  EXPECT_EQ(sum({"18446744073709551615", "18446744073709551615"}), "36893488147419103230");
  EXPECT_EQ(sum({"1e40", "-1e-20"}), std::string(40, '9') + '.' + std::string(20, '9'));
  EXPECT_EQ(sum({"-1e13", "0.0000001"}), "-9999999999999.9999999");
  EXPECT_EQ(sum({"1e300", "5", "-1e300"}), "5");
  EXPECT_FALSE(ExactSum::takes(number("1e10000")));
  EXPECT_FALSE(ExactSum::takes(number("1e-10001")));
}

TEST(ExactNumber, AQuotientIsRounded) {
  EXPECT_EQ(number("1").divided_by(8).text(), "0.125");
  EXPECT_EQ(number("-2").divided_by(3).text(), "-0.66666666666666666667");
  EXPECT_EQ(number("0").divided_by(3).text(), "0");
  EXPECT_EQ(number("0.999999999999999999999").divided_by(1).text(), "1");
  EXPECT_EQ(number("1e24").divided_by(3).text(), std::string(24, '3'));
}

}  // namespace
}  // namespace sluice::aggregate
