#include "base/json/number.h"

#include <gtest/gtest.h>

#include <cstdint>

#include "base/json/support.h"

namespace sluice::json {
namespace {

/// `thousandths` / 1000, with the point, the exponent and the idle zeros anywhere.
std::string spell(std::int64_t thousandths, Dice& dice) {
  const std::size_t zeros = dice.below(4);
  std::string digits =
      repeat("0", dice.below(3)) + std::to_string(std::abs(thousandths)) + repeat("0", zeros);
  const std::size_t decimals = dice.below(digits.size() + 1);
  if (decimals > 0) digits.insert(digits.size() - decimals, ".");
  const auto exponent = static_cast<int>(decimals) - static_cast<int>(zeros) - 3;
  const std::string sign = thousandths < 0 ? "-" : dice.pick({"", "+"});
  return sign + digits + (exponent == 0 ? "" : dice.pick({"e", "E"}) + std::to_string(exponent));
}

TEST(Number, KnowsWhatSpellsOne) {
  for (const auto text : {"0", "-5", "+5", "007", ".5", "5.", "1e999", "1.5E-3"}) {
    EXPECT_TRUE(spells_number(text)) << text;
  }
  for (const auto text :
       {"", "-", ".", "e5", "1e", "1e+", " 1", "1 ", "+-1", "0x10", "NaN", "1,5", "1.2.3"}) {
    EXPECT_FALSE(spells_number(text)) << text;
  }
}

TEST(Number, OrdersWhatDoublesCannot) {
  const std::vector<std::string_view> rising = {"-1e99999999999999999999999",
                                                "-9007199254740993",
                                                "-9007199254740992",
                                                "-1e-999",
                                                "0",
                                                "1e-99999999999999999999999",
                                                "0.1",
                                                "0.10000000000000000000000000000000000000000001",
                                                "9",
                                                "10",
                                                "18446744073709551616",
                                                "18446744073709551617",
                                                "1e999",
                                                "1e99999999999999999999998",
                                                "2e99999999999999999999998",
                                                "1e99999999999999999999999"};
  for (std::size_t left = 0; left < rising.size(); ++left) {
    for (std::size_t right = 0; right < rising.size(); ++right) {
      EXPECT_EQ(compare_numbers(rising[left], rising[right]), left <=> right)
          << left << " " << right;
    }
  }
  EXPECT_TRUE(std::is_eq(compare_numbers("-0.0", "0e5")));
  EXPECT_TRUE(std::is_eq(compare_numbers("10e99999999999999999999", "1e100000000000000000000")));
}

TEST(Number, ComparesAsIntegersDoInAnySpelling) {
  Dice dice;
  const auto value = [&dice] {
    return (static_cast<std::int64_t>(dice.below(41)) - 20) * (dice.below(2) == 0 ? 1000 : 25);
  };
  for (int round = 0; round < 20'000; ++round) {
    const std::int64_t left = value();
    const std::int64_t right = value();
    const std::string left_text = spell(left, dice);
    const std::string right_text = spell(right, dice);
    ASSERT_TRUE(spells_number(left_text)) << left_text;
    ASSERT_EQ(compare_numbers(left_text, right_text), left <=> right)
        << left_text << " " << right_text;
    ASSERT_EQ(compare_numbers(std::to_string(left), std::to_string(right)), left <=> right);
  }
}

}  // namespace
}  // namespace sluice::json
