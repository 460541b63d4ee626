#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <source_location>
#include <utility>
#include <vector>

#include "base/core/bytes.h"

namespace sluice::fuzz {

/// Makes a finding of a property that does not hold, and prints what `shown` has.
inline void require(bool holds, std::initializer_list<std::string_view> shown = {},
                    std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: a property does not hold\n", where.file_name(), where.line());
  for (const std::string_view text : shown) {
    std::fwrite(text.begin(), 1, std::min(text.size(), 4 * kib), stderr);
    std::fputc('\n', stderr);
  }
  std::abort();
}

/// A copy with nothing after it, so that ASan sees a read past its end.
class Exact {
 public:
  explicit Exact(Bytes bytes) : bytes_(bytes.begin(), bytes.end()) {}
  operator Bytes() const { return {bytes_.data(), bytes_.size()}; }

 private:
  std::vector<char> bytes_;
};

/// Removes a byte from the front of `input`. Zero when there is none.
inline unsigned take_byte(Bytes& input) {
  if (input.empty()) return 0;
  return static_cast<unsigned char>(std::exchange(input, input.substr(1)).front());
}

/// Removes from `input` all up to its first zero byte, and that byte.
inline Exact take_part(Bytes& input) {
  const Bytes part = input.substr(0, input.find('\0'));
  input.remove_prefix(std::min(input.size(), part.size() + 1));
  return Exact(part);
}

/// Each target defines this.
void run(Bytes input);

}  // namespace sluice::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::used]] inline int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  sluice::fuzz::run({data, size});
  return 0;
}
