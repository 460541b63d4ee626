#pragma once

#include <array>
#include <csignal>
#include <cstddef>
#include <span>
#include <vector>

#include "base/core/bytes.h"

namespace sluice::script {

/// Memory that can be put back exactly as it was. The engine keeps all of its state here, so that
/// undoing a record's run needs no list of what a script can change.
///
/// The marked pages are write-protected, and a fault notes each one that is written. Only those are
/// copied back. A process has one heap at a time, on one thread, and it takes over SIGSEGV.
class Heap {
 public:
  Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  /// Aligned to 8 bytes. `size` has to be far below `SIZE_MAX`. Null when there is no room.
  void* allocate(std::size_t size);
  void release(void* block);

  /// The usable size of `block`: at least what was asked for.
  static std::size_t size_of(const void* block) {
    return static_cast<const std::size_t*>(block)[-1];
  }

  /// Puts the next blocks side by side, not into gaps. Those that every run writes to then share a
  /// few pages, and a rewind copies less.
  void pack_next_blocks() { spare_ = {}; }

  /// Remembers the present state. Only once.
  void mark();

  /// Goes back to the mark. Later blocks are gone, and earlier ones have their old content.
  void rewind();

 private:
  /// The head of a block that comes from `malloc`.
  struct Large {
    Large* previous;
    Large* next;
    std::size_t size;
  };

  /// The arena holds the marked blocks, and later small ones until it is full.
  static constexpr std::size_t arena_size = 32 * mib;
  static constexpr std::size_t granule = 16;
  /// The largest block, with its size word, that counts as small.
  static constexpr std::size_t largest_small = 1024;

  static void on_fault(int signal, siginfo_t* info, void* context);
  void* allocate_large(std::size_t size);
  void release_all_large();
  void protect();

  const std::size_t page_size_;
  char* base_;
  char* top_;
  /// The end of the marked pages. `base_` before the mark.
  char* marked_;
  /// Released blocks by their size in granules, each holding the next.
  std::array<void*, (largest_small / granule) + 1> spare_{};
  Large large_{&large_, &large_, 0};

  std::span<char> saved_;
  /// The offsets of the pages that can be written. It never has to grow.
  std::vector<std::size_t> written_;
  std::size_t rewinds_ = 0;
  struct sigaction earlier_handler_{};
};

}  // namespace sluice::script
