#include "engine/index/words.h"

#include <hwy/highway.h>
#include <simdutf.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/core/strings.h"
#include "base/json/grammar.h"
#include "base/json/number.h"
#include "base/text/fold.h"
#include "base/text/utf8.h"
#include "engine/index/plain_number.h"

namespace sluice::index {
namespace {

namespace simd = hwy::HWY_NAMESPACE;

constexpr simd::Full128<std::int8_t> lanes;
constexpr std::size_t lane_count = 16;
/// A bit for each byte of a block of text.
using Bits = std::uint64_t;
constexpr std::size_t block_size = 64;
constexpr std::size_t longest_chain = 13;
constexpr unsigned recent_shift = 20;

std::uint64_t load_word(const void* at) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

std::uint64_t scramble(std::uint64_t low, std::uint64_t high) {
  __extension__ using Product = unsigned __int128;
  const Product product = Product{low ^ 0x9E3779B97F4A7C15} * (high ^ 0xD6E8FEB86659FD93);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

/// It reads up to 16 bytes past the word, so that the usual word takes no branch on its size.
[[gnu::always_inline]] inline Token token_of(const char* at, std::size_t size) {
  static constexpr std::array<std::uint64_t, 4> ones_then_zeros{~0ULL, ~0ULL, 0, 0};
  std::uint64_t state = 0;
  for (; size > 16; at += 16, size -= 16) [[unlikely]]
    state = scramble(load_word(at), load_word(at + 8) ^ state);
  const char* const kept = reinterpret_cast<const char*>(ones_then_zeros.data()) + 16 - size;
  state =
      scramble(load_word(at) & load_word(kept), (load_word(at + 8) & load_word(kept + 8)) ^ state);
  return static_cast<Token>(state ^ state >> 32U) | 1U;
}

/// For a byte of folded text.
bool is_in_word(char byte) {
  return is_letter(byte) || is_digit(byte) || byte == '_' || (byte & 0x80) != 0;
}

[[gnu::always_inline]] inline auto is_between(auto bytes, char least, char most) {
  const auto moved = simd::Add(bytes, simd::Set(lanes, static_cast<std::int8_t>(-128 - least)));
  return simd::Lt(moved, simd::Set(lanes, static_cast<std::int8_t>(-127 + most - least)));
}

/// Which bytes of a block of folded text are of each kind.
struct ByteKinds {
  [[gnu::always_inline]] explicit ByteKinds(const char* block) {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < block_size; at += lane_count) {
      const auto bytes = simd::LoadU(lanes, reinterpret_cast<const std::int8_t*>(block + at));
      const auto is = [&](char byte) { return simd::Eq(bytes, simd::Set(lanes, byte)); };
      const auto bits = [&](auto mask) { return Bits{simd::BitsFromMask(lanes, mask)} << at; };
      digit |= bits(is_between(bytes, '0', '9'));
      word |= bits(simd::Or(simd::Or(is_between(bytes, 'a', 'z'), is('_')),
                            simd::Lt(bytes, simd::Zero(lanes))));
      joiner |= bits(simd::Or(is_between(bytes, '-', '/'), is(':')));
      point |= bits(is('.'));
      zero |= bits(is('0'));
      e |= bits(is('e'));
    }
    word |= digit;
  }

  Bits word = 0, digit = 0, joiner = 0, point = 0, zero = 0, e = 0;
};

/// Given the same kind of bits of each block in turn, marks the bytes that follow them.
class After {
 public:
  Bits operator()(Bits bits) { return bits << 1U | std::exchange(carry_, bits >> 63U); }

 private:
  Bits carry_ = 0;
};

/// Likewise marks the byte after each word that begins at one of `starts`.
class AfterWord {
 public:
  Bits operator()(Bits starts, Bits word) {
    // Adding a run's lowest bit to it carries to the bit above it.
    const Bits sum = word + (starts | carry_);
    carry_ = sum < word ? 1 : 0;
    return sum & ~word;
  }

 private:
  Bits carry_ = 0;
};

}  // namespace

void WordReader::add_stored(std::string_view text) {
  read(text, Numbers::AlsoPlain);
  for (readings_.start(text); readings_.next();) read(readings_.text(), Numbers::AlsoPlain);
}

std::span<const Token> WordReader::take() { return {tokens_.data(), std::exchange(count_, 0)}; }

void WordReader::fold(std::string_view text) {
  folded_.clear();
  while (!text.empty()) {
    const std::size_t ascii =
        simdutf::validate_ascii_with_errors(std::to_address(text.begin()), text.size()).count;
    folded_ += text.substr(0, ascii);
    text.remove_prefix(ascii);
    while (!text.empty() && (text.front() & 0x80) != 0) {
      const text::CodePoint next = text::decode_utf8(text);
      text.remove_prefix(next.size);
      text::append_utf8(folded_,
                        text::is_word_character(next.value) ? text::fold(next.value) : U' ');
    }
  }
  const std::size_t size = folded_.size();
  folded_.append(block_size, ' ');
  for (auto *at = reinterpret_cast<std::int8_t*>(folded_.data()), *end = at + size; at < end;
       at += lane_count) {
    const auto bytes = simd::LoadU(lanes, at);
    const auto to_lower = simd::IfThenElseZero(is_between(bytes, 'A', 'Z'), simd::Set(lanes, 0x20));
    simd::StoreU(simd::Or(bytes, to_lower), lanes, at);
  }
}

void WordReader::read(std::string_view text, Numbers numbers) {
  fold(text);
  const char* const folded = folded_.data();
  After after_word, after_digit, after_joiner, after_point, after_zero, after_first_zero;
  AfterWord after_joined, after_fraction;
  // Where the word begins that the last block ended in.
  const char* open = nullptr;
  for (std::size_t base = 0; base + block_size <= folded_.size(); base += block_size) {
    const char* const block = folded + base;
    const ByteKinds is(block);
    const Bits follows_word = after_word(is.word);
    const Bits follows_point = after_point(is.point);
    Bits starts = is.word & ~follows_word;
    Bits ends = ~is.word & follows_word;
    Bits chains = after_joined(starts & after_joiner(is.joiner), is.word) & is.joiner;
    // Each follows a byte of what may be a number with an exponent, or with a zero too many.
    Bits odd_numbers = (is.e & (after_digit(is.digit) | follows_point)) |
                       (is.digit & after_first_zero(is.zero & starts & ~follows_point)) |
                       (after_fraction(starts & follows_point, is.word) & after_zero(is.zero));

    if (tokens_.size() < count_ + block_size) tokens_.resize(2 * count_ + block_size);
    Token* next = &tokens_[count_];
    const auto add_word = [&](const char* start) {
      const auto size = static_cast<std::size_t>(block + std::countr_zero(ends) - start);
      if (size > most_plain_places) [[unlikely]]
        odd_numbers |= ends & -ends;
      ends &= ends - 1;
      const Token token = token_of(start, size);
      *next = token;
      next += std::exchange(recent_[token >> recent_shift], token) != token ? 1 : 0;
    };
    if (open != nullptr && ends != 0) add_word(std::exchange(open, nullptr));
    for (; ends != 0; starts &= starts - 1) add_word(block + std::countr_zero(starts));
    if (starts != 0) open = block + std::countr_zero(starts);
    count_ = static_cast<std::size_t>(next - tokens_.data());

    for (; chains != 0; chains &= chains - 1) add_chain(base + std::countr_zero(chains));
    for (; odd_numbers != 0 && numbers == Numbers::AlsoPlain; odd_numbers &= odd_numbers - 1)
      add_number(base + std::countr_zero(odd_numbers) - 1);
  }
}

void WordReader::add_chain(std::size_t second_joiner) {
  const auto start_of_word = [this](std::size_t at) {
    while (at > 0 && is_in_word(folded_[at - 1])) --at;
    return at;
  };
  const std::size_t first_joiner = start_of_word(second_joiner) - 1;
  const std::size_t begin = start_of_word(first_joiner);
  std::size_t end = second_joiner + 1;
  while (is_in_word(folded_[end])) ++end;
  if (begin < first_joiner && end > second_joiner + 1 && end - begin <= longest_chain)
    add(token_of(&folded_[begin], end - begin));
}

void WordReader::add_number(std::size_t within) {
  std::string_view before(folded_.data(), within + 1);
  const auto drop_digits = [&] {
    while (!before.empty() && is_digit(before.back())) before.remove_suffix(1);
  };
  drop_digits();
  if (before.ends_with('.')) {
    before.remove_suffix(1);
    drop_digits();
  }
  const std::string_view from = std::string_view(folded_).substr(before.size());
  if (before.ends_with('-') || before.ends_with('+')) before.remove_suffix(1);
  // The digits of `ord-007` are no value by themselves.
  if (!before.empty() && is_in_word(before.back())) return;

  std::string_view rest = from;
  json::take_digits(rest);
  if (json::take(rest, '.')) json::take_digits(rest);
  if (json::take(rest, 'e')) {
    if (!json::take(rest, '-')) json::take(rest, '+');
    json::take_digits(rest);
  }
  const std::string_view number = from.substr(0, from.size() - rest.size());
  if (is_in_word(rest.front()) || !json::spells_number(number)) return;
  std::string plain = plain_number(number);
  const std::size_t size = plain.size();
  const std::size_t point = std::min(plain.find('.'), size);
  plain.append(lane_count, ' ');
  if (point > 0) add(token_of(plain.data(), point));
  if (point < size) add(token_of(&plain[point + 1], size - point - 1));
}

void WordReader::add(Token token) {
  if (std::exchange(recent_[token >> recent_shift], token) == token) return;
  if (tokens_.size() == count_) tokens_.resize(2 * count_ + 1);
  tokens_[count_++] = token;
}

std::vector<Token> tokens_of_words(std::string_view words) {
  WordReader reader;
  reader.add_written(words);
  const std::span<const Token> tokens = reader.take();
  return {tokens.begin(), tokens.end()};
}

std::vector<Token> tokens_of_value(std::string_view value) {
  return json::spells_number(value) ? tokens_of_words(plain_number(value)) : tokens_of_words(value);
}

}  // namespace sluice::index
