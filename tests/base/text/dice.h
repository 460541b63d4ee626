#pragma once

#include <cstddef>
#include <iterator>
#include <random>
#include <string>

namespace sluice::test {

/// Seeded choices that come out the same with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

  template <typename Choices>
  const auto& pick(const Choices& choices) {
    return choices[below(std::size(choices))];
  }

  /// From `least` to `most` picks, joined.
  template <typename Choices>
  std::string text(const Choices& choices, std::size_t least, std::size_t most) {
    std::string joined;
    for (std::size_t left = least + below(most - least + 1); left > 0; --left) {
      joined += pick(choices);
    }
    return joined;
  }

 private:
  std::mt19937 engine_;
};

inline std::string repeated(const std::string& piece, std::size_t times) {
  std::string text;
  for (; times > 0; --times) text += piece;
  return text;
}

}  // namespace sluice::test
