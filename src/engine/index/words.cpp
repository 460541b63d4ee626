#include "engine/index/words.h"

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
[[gnu::always_inline]] inline WordToken token_of(const char* at, std::size_t size) {
  static constexpr std::array<std::uint64_t, 4> ones_then_zeros{~0ULL, ~0ULL, 0, 0};
  std::uint64_t state = 0;
  for (; size > 16; at += 16, size -= 16) [[unlikely]]
    state = scramble(load_word(at), load_word(at + 8) ^ state);
  const char* const kept = reinterpret_cast<const char*>(ones_then_zeros.data()) + 16 - size;
  state =
      scramble(load_word(at) & load_word(kept), (load_word(at + 8) & load_word(kept + 8)) ^ state);
  return static_cast<WordToken>(state ^ state >> 32U) | 1U;
}

/// For a byte of folded text.
bool is_in_word(char byte) {
  return is_letter(byte) || is_digit(byte) || byte == '_' || (byte & 0x80) != 0;
}

}  // namespace

void WordReader::add_stored(std::string_view text) {
  add_written(text);
  for (readings_.start(text); readings_.next();) add_written(readings_.text());
}

void WordReader::add_written(std::string_view text) {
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
  folded_ += ' ';
}

std::span<const WordToken> WordReader::take(Numbers numbers) {
  folded_.append(WordEdges::block_size, ' ');
  find_words(folded_, words_);
  add_words();
  add_chains();
  if (numbers == Numbers::AlsoPlain) add_numbers();
  folded_.clear();
  return {tokens_.data(), count_};
}

void WordReader::add_words() {
  const std::span<const std::uint32_t> edges = words_.all_edges();
  if (tokens_.size() < edges.size()) tokens_.resize(edges.size());
  long_words_.clear();
  const std::span<WordToken> all(tokens_.data(), edges.size() / 2);
  const char* const folded = folded_.data();
  for (std::size_t at = 0; at < all.size(); ++at) {
    const std::uint32_t size = edges[2 * at + 1] - edges[2 * at];
    all[at] = token_of(folded + edges[2 * at], size);
    if (size > most_plain_places) [[unlikely]]
      long_words_.push_back(edges[2 * at + 1] - 1);
  }
  // In a loop of its own, so that no hash waits for the one before it.
  std::size_t count = 0;
  for (const WordToken token : all) {
    all[count] = token;
    count += std::exchange(recent_[token >> recent_shift], token) != token ? 1 : 0;
  }
  count_ = count;
}

void WordReader::add_chains() {
  const std::span<const std::uint32_t> edges = words_.all_edges();
  for (const std::uint32_t end : std::span(words_.joined).first(words_.joined_count)) {
    const bool is_between_words = end >= 3 && end + 2 < edges.size() &&
                                  edges[end - 2] + 1 == edges[end - 1] &&
                                  edges[end] + 1 == edges[end + 1];
    if (is_between_words && edges[end + 2] - edges[end - 3] <= longest_chain)
      add(token_of(&folded_[edges[end - 3]], edges[end + 2] - edges[end - 3]));
  }
}

void WordReader::add_numbers() {
  for (const std::uint32_t within : std::span(words_.odd_numbers).first(words_.odd_number_count))
    add_number(within);
  for (const std::uint32_t within : long_words_) add_number(within);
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
  plain.append(16, ' ');
  if (point > 0) add(token_of(plain.data(), point));
  if (point < size) add(token_of(&plain[point + 1], size - point - 1));
}

void WordReader::add(WordToken token) {
  if (std::exchange(recent_[token >> recent_shift], token) == token) return;
  if (tokens_.size() == count_) tokens_.resize(2 * count_ + 1);
  tokens_[count_++] = token;
}

std::vector<WordToken> tokens_of_words(std::string_view words) {
  WordReader reader;
  reader.add_written(words);
  const std::span<const WordToken> tokens = reader.take(WordReader::Numbers::AsWritten);
  return {tokens.begin(), tokens.end()};
}

std::vector<WordToken> tokens_of_value(std::string_view value) {
  return json::spells_number(value) ? tokens_of_words(plain_number(value)) : tokens_of_words(value);
}

}  // namespace sluice::index
