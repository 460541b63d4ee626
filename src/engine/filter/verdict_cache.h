#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "engine/filter/predicate.h"
#include "sluice/result.h"

namespace sluice::filter {

/// Remembers whether some short documents passed a predicate. A projection to a status, a flag or a
/// small count gives the same few again and again, which then need no parsing. For one thread.
class VerdictCache {
 public:
  /// What `evaluate()` gives, which has to depend on nothing but `test` and `document`.
  template <typename Evaluate>
  Result<bool> recall(const Predicate& test, std::string_view document, const Evaluate& evaluate) {
    if (document.size() > longest) return evaluate();
    Entry& entry = entries_[place_of(test, document)];
    if (entry.test == &test && std::string_view(entry.text.data(), entry.size) == document) {
      return entry.verdict;
    }
    const bool verdict = SLUICE_TRY(evaluate());
    entry.test = &test;
    entry.size = static_cast<std::uint8_t>(document.copy(entry.text.data(), longest));
    return entry.verdict = verdict;
  }

 private:
  static constexpr std::size_t longest = 54;
  static constexpr int place_bits = 7;

  struct Entry {
    const Predicate* test = nullptr;
    std::array<char, longest> text{};
    std::uint8_t size = 0;
    bool verdict = false;
  };

  static std::size_t place_of(const Predicate& test, std::string_view document) {
    // The documents differ in their values, and one of those comes last.
    auto hash = reinterpret_cast<std::uintptr_t>(&test);
    const std::size_t start = document.size() > 10 ? document.size() - 10 : 0;
    for (const unsigned char byte : document.substr(start)) hash = hash * 33 + byte;
    return (hash + document.size()) * 0x9E3779B97F4A7C15 >> (64 - place_bits);
  }

  std::array<Entry, 1U << place_bits> entries_{};
};

}  // namespace sluice::filter
