#pragma once

#include <functional>
#include <thread>

namespace sluice {

/// Gives freed memory back to the system, which glibc does by itself only for the end of a heap. It
/// acts a few seconds after the process has gone quiet, and twice a minute while it is busy, so
/// that memory in constant use is not faulted in again and again.
class HeapTrimmer {
 public:
  /// `also` is called, on the trimmer's thread, each time that it acts.
  explicit HeapTrimmer(std::function<void()> also = {});

 private:
  std::jthread thread_;
};

/// Has glibc keep large freed blocks for reuse. Each thread that frees them then has to call
/// `trim_own_heap`, as no other can reach the end of its heap.
void keep_freed_memory();

/// Gives back what `keep_freed_memory` has kept at the end of the calling thread's heap.
void trim_own_heap();

}  // namespace sluice
