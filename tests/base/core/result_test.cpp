#include "sluice/result.h"

#include <gtest/gtest.h>

#include <memory>

#include "support/expect.h"

namespace sluice {
namespace {

Result<std::unique_ptr<int>> boxed(int n) {
  if (n < 0) return fail(Fault::Invalid, "{} is negative", n);
  return std::make_unique<int>(n);
}

Result<> check(int n) {
  SLUICE_TRY(boxed(n));
  return {};
}

Result<int> twice(int n) {
  SLUICE_TRY(check(n));
  return 2 * *SLUICE_TRY(boxed(*SLUICE_TRY(boxed(n))));
}

TEST(Result, TryGivesTheValueOrReturnsTheFailure) {
  EXPECT_EQ(test::must(twice(4)), 8);
  EXPECT_EQ(test::refusal(twice(-1)), "-1 is negative");
}

TEST(Result, WithinNamesThePlace) {
  EXPECT_EQ(twice(-1).error().within("line 3").message, "line 3: -1 is negative");
}

}  // namespace
}  // namespace sluice
