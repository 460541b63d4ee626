#include "engine/index/word_edges.h"

#include <bit>
#include <utility>

// Highway compiles this file once for each instruction set. Leave out those that would only repeat
// the code of a neighbour, and those whose vectors have no fixed size.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/index/word_edges.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::index::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A bit for each byte of a block of text.
using Bits = std::uint64_t;
constexpr std::size_t block_size = WordEdges::block_size;
constexpr hn::CappedTag<std::int8_t, block_size> lanes;
using Bytes = hn::Vec<decltype(lanes)>;

HWY_INLINE auto is_between(Bytes bytes, char least, char most) {
  const auto moved = hn::Add(bytes, hn::Set(lanes, static_cast<std::int8_t>(-128 - least)));
  return hn::Lt(moved, hn::Set(lanes, static_cast<std::int8_t>(-127 + most - least)));
}

HWY_INLINE auto is_byte(Bytes bytes, char byte) { return hn::Eq(bytes, hn::Set(lanes, byte)); }

/// Which bytes of a block are of each kind, once its letters are lowered.
struct ByteKinds {
  HWY_INLINE explicit ByteKinds(char* block) {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < block_size; at += hn::MaxLanes(lanes)) {
      auto* const stored = reinterpret_cast<std::int8_t*>(block + at);
      Bytes bytes = hn::LoadU(lanes, stored);
      bytes = hn::Or(bytes, hn::IfThenElseZero(is_between(bytes, 'A', 'Z'), hn::Set(lanes, 0x20)));
      hn::StoreU(bytes, lanes, stored);
      const auto letters = hn::Or(is_between(bytes, 'a', 'z'), hn::Lt(bytes, hn::Zero(lanes)));
      digit |= hn::BitsFromMask(lanes, is_between(bytes, '0', '9')) << at;
      word |= hn::BitsFromMask(lanes, hn::Or(letters, is_byte(bytes, '_'))) << at;
      joiner |= hn::BitsFromMask(lanes, hn::Or(is_between(bytes, '-', '/'), is_byte(bytes, ':')))
                << at;
      point |= hn::BitsFromMask(lanes, is_byte(bytes, '.')) << at;
      dash |= hn::BitsFromMask(lanes, is_byte(bytes, '-')) << at;
      zero |= hn::BitsFromMask(lanes, is_byte(bytes, '0')) << at;
      e |= hn::BitsFromMask(lanes, is_byte(bytes, 'e')) << at;
    }
    word |= digit;
  }

  Bits word = 0, digit = 0, joiner = 0, point = 0, dash = 0, zero = 0, e = 0;
};

/// Given the same kind of bits of each block in turn, marks the bytes that follow them.
class After {
 public:
  Bits operator()(Bits bits) { return bits << 1U | std::exchange(carry_, bits >> 63U); }

 private:
  Bits carry_ = 0;
};

/// Likewise marks the byte after each run that begins at one of `starts`.
class AfterRun {
 public:
  Bits operator()(Bits starts, Bits runs) {
    // Adding a run's lowest bit to it carries to the bit above it.
    const Bits sum = runs + (starts | carry_);
    carry_ = sum < runs ? 1 : 0;
    return sum & ~runs;
  }

 private:
  Bits carry_ = 0;
};

/// Space for what `write_places` writes of a block after the first `count`.
HWY_INLINE std::uint32_t* room_in(std::vector<std::uint32_t>& list, std::size_t count) {
  if (list.size() < count + 2 * block_size) [[unlikely]]
    list.resize(2 * (count + block_size));
  return &list[count];
}

/// Writes the place of each of `bits`, with no branch on how many there are.
HWY_INLINE std::size_t write_places(Bits bits, std::size_t base, std::uint32_t* out) {
  constexpr hn::CappedTag<std::uint32_t, 16> places;
  std::size_t count = 0;
#pragma GCC unroll 16
  for (std::size_t at = 0; at < block_size; at += hn::MaxLanes(places)) {
    const Bits some = bits >> at;
    const auto wanted = hn::LoadMaskBits(places, reinterpret_cast<const std::uint8_t*>(&some));
    hn::StoreU(hn::Compress(hn::Iota(places, base + at), wanted), places, out + count);
    count += hn::CountTrue(places, wanted);
  }
  return count;
}

void find_words_in(std::span<char> text, WordEdges& words) {
  After after_word, after_joiner, after_point, after_zero, after_first_zero, after_inner_dash;
  AfterRun after_joined, after_fraction, after_first_digits;
  std::size_t edges = 0, joined = 0, odd_numbers = 0;
  for (std::size_t base = 0; base + block_size <= text.size(); base += block_size) {
    const ByteKinds is(&text[base]);
    const Bits changes = is.word ^ after_word(is.word);
    const Bits starts = changes & is.word;
    const Bits follows_point = after_point(is.point);
    // The digits of `ord-007` are no value by themselves.
    const Bits goes_on_an_id = after_inner_dash(is.dash & changes);
    // Each of these follows a byte of such a number.
    Bits odd = (is.e & (after_first_digits(starts & is.digit, is.digit) | follows_point)) |
               (is.digit & after_first_zero(is.zero & starts & ~follows_point & ~goes_on_an_id)) |
               (after_fraction(starts & follows_point, is.word) & after_zero(is.zero));
    for (auto* out = room_in(words.odd_numbers, odd_numbers); odd != 0;
         odd &= odd - 1, ++odd_numbers)
      *out++ = static_cast<std::uint32_t>(base + std::countr_zero(odd) - 1);

    Bits ends = after_joined(starts & after_joiner(is.joiner), is.word) & is.joiner;
    for (std::uint32_t* out = room_in(words.joined, joined); ends != 0; ends &= ends - 1, ++joined)
      *out++ = static_cast<std::uint32_t>(edges + std::popcount(changes & ~ends & (ends - 1)));
    edges += write_places(changes, base, room_in(words.edges, edges));
  }
  words.edge_count = edges;
  words.joined_count = joined;
  words.odd_number_count = odd_numbers;
}

}  // namespace
}  // namespace sluice::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::index {
namespace {

HWY_EXPORT(find_words_in);

}  // namespace

void find_words(std::span<char> text, WordEdges& words) {
  HWY_DYNAMIC_DISPATCH(find_words_in)(text, words);
}

}  // namespace sluice::index
#endif
