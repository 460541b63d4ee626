#include "engine/script/heap.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

namespace sluice::script {
namespace {

/// Protecting pages again means that one which a rare record wrote is not copied for ever.
constexpr std::size_t rewinds_between_protections = 4096;
/// What a run took beyond this goes back to the system.
constexpr std::size_t kept_size = 4 * mib;

Heap* marked_heap = nullptr;

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

char* reserve(std::size_t size) {
  void* const start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(start);
}

}  // namespace

Heap::Heap()
    : page_size_(static_cast<std::size_t>(::sysconf(_SC_PAGESIZE))),
      base_(reserve(arena_size)),
      top_(base_),
      marked_(base_) {}

Heap::~Heap() {
  if (marked_heap == this) {
    ::sigaction(SIGSEGV, &earlier_handler_, nullptr);
    marked_heap = nullptr;
  }
  release_all_large();
  ::munmap(base_, arena_size);
  if (!saved_.empty()) ::munmap(saved_.data(), saved_.size());
}

void* Heap::allocate(std::size_t size) {
  const std::size_t taken = round_up(size + sizeof size, granule);
  if (taken <= largest_small) {
    if (void*& spare = spare_[taken / granule]) {
      return std::exchange(spare, *static_cast<void**>(spare));
    }
  }
  const bool fits = taken <= static_cast<std::size_t>(base_ + arena_size - top_);
  if (marked_ != base_ && (taken > largest_small || !fits)) return allocate_large(size);
  if (!fits) return nullptr;
  auto* const head = reinterpret_cast<std::size_t*>(std::exchange(top_, top_ + taken));
  *head = taken - sizeof size;
  return head + 1;
}

void* Heap::allocate_large(std::size_t size) {
  auto* const head = static_cast<Large*>(std::malloc(sizeof(Large) + size));
  if (head == nullptr) return nullptr;
  *head = {&large_, large_.next, size};
  large_.next = large_.next->previous = head;
  return head + 1;
}

void Heap::release(void* block) {
  const std::size_t taken = size_of(block) + sizeof(std::size_t);
  const auto place =
      reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(base_);
  if (place >= arena_size) {
    Large* const head = static_cast<Large*>(block) - 1;
    head->previous->next = head->next;
    head->next->previous = head->previous;
    std::free(head);
  } else if (base_ + place >= marked_ && taken <= largest_small) {
    *static_cast<void**>(block) = std::exchange(spare_[taken / granule], block);
  }
}

void Heap::release_all_large() {
  while (large_.next != &large_) release(large_.next + 1);
}

void Heap::mark() {
  const std::size_t size = round_up(top_ - base_, page_size_);
  // A copy from a place that lies otherwise within its page takes several times as long.
  saved_ = {static_cast<char*>(std::memcpy(reserve(size), base_, size)), size};
  written_.reserve(size / page_size_);
  top_ = marked_ = base_ + size;
  spare_ = {};

  marked_heap = this;
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  ::sigaction(SIGSEGV, &action, &earlier_handler_);
  protect();
}

void Heap::protect() {
  written_.clear();
  // Unnoticed writes would carry over from one record to the next.
  if (::mprotect(base_, saved_.size(), PROT_READ) != 0) std::abort();
}

void Heap::on_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  Heap& heap = *marked_heap;
  const auto place = reinterpret_cast<std::uintptr_t>(info->si_addr) -
                     reinterpret_cast<std::uintptr_t>(heap.base_);
  const std::size_t page = place / heap.page_size_ * heap.page_size_;
  if (info->si_code == SEGV_ACCERR && place < heap.saved_.size() &&
      heap.written_.size() < heap.written_.capacity() &&
      ::mprotect(heap.base_ + page, heap.page_size_, PROT_READ | PROT_WRITE) == 0) {
    heap.written_.push_back(page);
    return;
  }
  // A real fault, which comes again on return.
  ::sigaction(SIGSEGV, &heap.earlier_handler_, nullptr);
}

void Heap::rewind() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  // For a whole page, `memcpy` takes an instruction that is slow to start.
  const std::size_t piece = page_size_ / 4;
  for (const std::size_t page : written_) {
    for (std::size_t at = page; at < page + page_size_; at += piece)
      std::memcpy(base_ + at, &saved_[at], piece);
  }
  if (++rewinds_ % rewinds_between_protections == 0) protect();

  if (const auto used = static_cast<std::size_t>(top_ - marked_); used > kept_size) {
    ::madvise(marked_, used, MADV_DONTNEED);
  }
  // No block that was released can be larger than all that were taken.
  const auto taken = static_cast<std::size_t>(std::exchange(top_, marked_) - marked_);
  std::fill_n(spare_.begin(), std::min(taken / granule + 1, spare_.size()), nullptr);
  release_all_large();
}

}  // namespace sluice::script
