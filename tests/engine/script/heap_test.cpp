#include "engine/script/heap.h"

#include <gtest/gtest.h>

#include <cstring>

#include "base/text/dice.h"

namespace sluice::script {
namespace {

struct Block {
  char* data;
  std::string content;
};

Block make(Heap& heap, test::Dice& dice) {
  const std::size_t size = 1 + dice.below(dice.one_in(8) ? 9000 : 200);
  Block block{static_cast<char*>(heap.allocate(size)),
              std::string(size, static_cast<char>(dice.below(256)))};
  EXPECT_GE(Heap::size_of(block.data), size);
  block.content.copy(block.data, size);
  return block;
}

bool intact(const Block& block) { return Bytes(block.data, block.content.size()) == block.content; }

TEST(Heap, RewindsToTheMarkWhateverWasDoneSince) {
  test::Dice dice(1);
  Heap heap;
  std::vector<Block> marked;
  while (marked.size() < 100) marked.push_back(make(heap, dice));
  heap.mark();

  // Past the point at which the pages are protected again.
  for (int round = 0; round < 4500; ++round) {
    std::vector<Block> later;
    for (std::size_t steps = dice.below(20); steps > 0; --steps) {
      later.push_back(make(heap, dice));
      if (dice.one_in(3)) {
        std::swap(later[dice.below(later.size())], later.back());
        heap.release(later.back().data);
        later.pop_back();
      }
    }
    const Block& changed = dice.pick(marked);
    ++changed.data[dice.below(changed.content.size())];
    heap.release(changed.data);
    ASSERT_TRUE(std::ranges::all_of(later, intact));
    heap.rewind();
    ASSERT_TRUE(std::ranges::all_of(marked, intact));
  }
}

TEST(Heap, DoesNotHideARealFault) {
  Heap heap;
  heap.allocate(1);
  heap.mark();
  EXPECT_DEATH(*const_cast<volatile char*>("constant") = 0, "");
}

}  // namespace
}  // namespace sluice::script
