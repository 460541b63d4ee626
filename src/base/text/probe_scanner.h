#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/core/bytes.h"

namespace sluice::text {

/// A test of the byte at `offset` from some place: it equals `value` once the bits of `ignored`
/// are set. With 0x20 ignored, one probe takes both cases of a letter.
struct Probe {
  std::size_t offset = 0;
  std::uint8_t value = 0;
  std::uint8_t ignored = 0;

  static Probe exact(std::size_t offset, char byte) {
    return {.offset = offset, .value = static_cast<std::uint8_t>(byte)};
  }

  [[nodiscard]] bool takes(char byte) const {
    return (static_cast<std::uint8_t>(byte) | ignored) == value;
  }

  /// Makes the probe take `byte` too, and possibly others with it.
  void widen(char byte) {
    ignored |= static_cast<std::uint8_t>(value ^ static_cast<std::uint8_t>(byte));
    value |= ignored;
  }
};

/// The few of `probes` that ordinary text is least likely to pass, rarest first.
std::vector<Probe> rarest(std::vector<Probe> probes);

/// Finds the places that pass a few probes at once, with the widest vector instructions that the
/// processor has. It is the first stage of a search: the caller confirms each place. Immutable.
class ProbeScanner {
 public:
  static constexpr std::size_t width = 4;

  /// Tells the scanner whether looking for the first probe alone would skip most of a text.
  enum class Lead { Common, Rare };

  /// Takes from one to `width` probes, rarest first.
  ProbeScanner(std::span<const Probe> probes, Lead lead);

  /// The first place in [from, to) where all probes pass, or `to`. A probe may look past `to`, but
  /// one that would fall outside `text` fails: nothing else is read.
  [[nodiscard]] std::size_t find(Bytes text, std::size_t from, std::size_t to) const;

 private:
  std::array<Probe, width> probes_;
  std::size_t last_offset_ = 0;
  Lead lead_;
};

/// Runs several searches as one pass over memory, and returns the first place in [from, to) that
/// any finds, or `to`. `first_in(from, to)` does that for one block. The blocks fit the nearest
/// cache, and start small so that a near find by one search wastes little of the others' work.
template <typename FirstIn>
std::size_t find_by_blocks(std::size_t from, std::size_t to, FirstIn first_in) {
  constexpr std::size_t largest_block = 16 * kib;
  for (std::size_t block = 512; from < to; block = std::min(2 * block, largest_block)) {
    const std::size_t block_end = std::min(to, from + block);
    if (const std::size_t found = first_in(from, block_end); found < block_end) return found;
    from = block_end;
  }
  return to;
}

}  // namespace sluice::text
