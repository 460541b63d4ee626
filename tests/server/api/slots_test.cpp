#include "server/api/slots.h"

#include <gmock/gmock.h>

#include "base/text/dice.h"

namespace sluice::server {
namespace {

using Need = Slots::Need;

TEST(Slots, NeverShareOutMoreThanTheBudgetAndLeaveEachSome) {
  const ServerLimits limits{.reads_per_user = 100};
  test::Dice dice(5);
  Slots slots;
  std::vector<std::unique_ptr<Slots::Slot>> held;
  for (int step = 0; step < 2000; ++step) {
    if (!held.empty() && dice.below(3) == 0) {
      held.erase(held.begin() + static_cast<std::ptrdiff_t>(dice.below(held.size())));
    }
    auto slot = slots.take("user", limits, dice.below(4) == 0 ? Need::Little : Need::Much);
    ASSERT_EQ(slot.has_value(), held.size() < limits.reads);
    if (!slot) continue;
    EXPECT_GE((*slot)->memory(), 5 * mib);
    held.push_back(*std::move(slot));
    ASSERT_LE(slots.use().memory, limits.memory);
  }
  held.clear();
  EXPECT_EQ(slots.use().slots, 0);
}

TEST(Slots, LendToTheFirstAndNotToAFollower) {
  Slots slots;
  const auto follower = slots.take("user", {}, Need::Little);
  const auto search = slots.take("user", {}, Need::Much);
  EXPECT_EQ((*search)->memory() - (*follower)->memory(), 128 * mib);
}

}  // namespace
}  // namespace sluice::server
