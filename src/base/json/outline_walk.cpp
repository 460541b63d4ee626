#include "base/json/outline_walk.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/json/grammar.h"
#include "base/text/utf8.h"

// Highway compiles this file once for each instruction set. Leave out those that would only repeat
// the code of a neighbour, and those whose vectors have no fixed size.
#define HWY_DISABLED_TARGETS                                                                    \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | \
   HWY_ALL_SVE)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/json/outline_walk.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::json::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Whether the short stretch of the step's head that begins at `from` fits the text at `at`.
HWY_INLINE bool fits_head(const OutlineStep& step, std::size_t from, const char* at) {
  constexpr hn::CappedTag<std::uint8_t, OutlineStep::short_size> lanes;
  auto differences = hn::Zero(lanes);
  for (std::size_t i = from; i < from + OutlineStep::short_size; i += hn::MaxLanes(lanes)) {
    const auto bytes = hn::LoadU(lanes, reinterpret_cast<const std::uint8_t*>(at + i));
    const auto head = hn::And(bytes, hn::LoadU(lanes, &step.head_mask[i]));
    differences = hn::Or(differences, hn::Xor(head, hn::LoadU(lanes, &step.head[i])));
  }
  return hn::AllBits0(lanes, differences);
}

/// A document, with a bit for each byte that ends a run of some kind. A step has to wait for the
/// end of the scalar before it, and finds that in bits in less than half the time that vectors
/// take.
class MarkedText {
 public:
  HWY_INLINE MarkedText(std::size_t size, OutlineWalk& walk)
      : text_(walk.padded.data()),
        size_(size),
        not_plain_(walk.not_plain.data()),
        not_digits_(walk.not_digits.data()) {
    constexpr hn::ScalableTag<std::int8_t> wide;
    for (std::size_t block = 0; block <= size; block += OutlineWalk::block_size) {
#pragma GCC unroll 8
      for (std::size_t at = 0; at < OutlineWalk::block_size; at += hn::MaxLanes(wide)) {
        const auto bytes =
            hn::LoadU(wide, reinterpret_cast<const std::int8_t*>(text_ + block + at));
        // Flipping this bit turns a quote into a space, and keeps the controls below it.
        const auto flipped = hn::Xor(bytes, hn::Set(wide, '"' ^ ' '));
        const auto stops =
            hn::Or(hn::Lt(flipped, hn::Set(wide, ' ' + 1)), hn::Eq(bytes, hn::Set(wide, '\\')));
        hn::StoreMaskBits(wide, stops, not_plain_ + (block / 8) + (at / 8));
        const auto digits_lowest = hn::Add(bytes, hn::Set(wide, 128 - '0'));
        hn::StoreMaskBits(wide, hn::Gt(digits_lowest, hn::Set(wide, -128 + 9)),
                          not_digits_ + (block / 8) + (at / 8));
      }
    }
  }

  /// Zeros follow the last byte.
  char operator[](std::size_t at) const { return text_[at]; }
  [[nodiscard]] const char* data(std::size_t at) const { return text_ + at; }
  [[nodiscard]] std::string_view rest(std::size_t at) const { return {text_ + at, size_ - at}; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// The first quote, backslash, control character or byte that is not ASCII from `at` on.
  [[nodiscard]] std::size_t end_of_plain(std::size_t at) const { return next_bit(not_plain_, at); }
  [[nodiscard]] std::size_t end_of_digits(std::size_t at) const {
    return next_bit(not_digits_, at);
  }

  [[nodiscard]] HWY_INLINE bool has_text_of(const OutlineStep& step, std::size_t at) const {
    if (!fits_head(step, 0, data(at))) return false;
    if (step.is_short) return true;
    if (step.size > OutlineStep::head_size) [[unlikely]]
      return rest(at).starts_with(step.text);
    const std::uint64_t misfits = (bits_from(not_plain_, at) & step.plain_gaps) |
                                  (bits_from(not_digits_, at) & step.digit_gaps);
    return misfits == 0 && text_[at + step.first_digit] != '0' &&
           fits_head(step, OutlineStep::short_size, data(at));
  }

 private:
  /// At least `OutlineStep::longest_with_gaps` of them.
  HWY_INLINE static std::uint64_t bits_from(const std::uint8_t* bits, std::size_t at) {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t word = 0;
    std::memcpy(&word, bits + (at / 8), sizeof word);
    return word >> (at % 8);
  }

  HWY_INLINE static std::size_t next_bit(const std::uint8_t* bits, std::size_t at) {
    for (;; at += OutlineStep::longest_with_gaps) {
      if (const std::uint64_t word = bits_from(bits, at); word != 0) [[likely]]
        return at + static_cast<std::size_t>(std::countr_zero(word));
    }
  }

  const char* text_;
  std::size_t size_;
  std::uint8_t* not_plain_;
  std::uint8_t* not_digits_;
};

/// What the functions below give for a scalar that is not valid. None ends at a document's start.
constexpr std::size_t invalid = 0;

/// The end of the number, `true`, `false` or `null` at `at`.
HWY_INLINE std::size_t end_of_bare(const MarkedText& text, std::size_t at) {
  if (text[at] > '9') {
    const char* const word = text.data(at);
    const bool is_false = std::memcmp(word, "false", 5) == 0;
    const int fits = static_cast<int>(std::memcmp(word, "true", 4) == 0) |
                     static_cast<int>(std::memcmp(word, "null", 4) == 0) |
                     static_cast<int>(is_false);
    if (fits == 0) [[unlikely]]
      return invalid;
    return at + 4 + static_cast<std::size_t>(is_false);
  }
  std::size_t after = text.end_of_digits(at);
  // One digit may be a zero. More may not start with one.
  if (after > at && (text[at] == '0' ? after - at : 1) == 1) [[likely]] {
    if (text[after] == '.') after = text.end_of_digits(after + 1);
    if (text[after - 1] != '.' && (text[after] | 0x20) != 'e') [[likely]]
      return after;
  }
  std::string_view rest = text.rest(at);
  return take_number(rest) ? text.size() - rest.size() : invalid;
}

/// Gives `after`. Where a scalar is always as long, as an id is, the processor can go on from a
/// guess while the scalar is still being scanned.
HWY_INLINE std::size_t go_past(const OutlineStep& step, std::size_t scalar, std::size_t after) {
  if (step.changes_left == 0) return after;
  const std::size_t guess = scalar + step.scalar_size;
  std::size_t hidden = guess;
  // Otherwise the compiler would use the one for the other.
  asm("" : "+r"(hidden));
  if (guess == after) [[likely]]
    return hidden;
  step.scalar_size = static_cast<std::uint32_t>(after - scalar);
  --step.changes_left;
  return after;
}

/// For a string at `at` that does not end at `stop`. Gives its closing quote.
HWY_NOINLINE std::size_t take_unusual(MarkedText text, std::size_t at, std::size_t stop,
                                      std::string& unescaped, std::string_view& value) {
  bool escaped = false;
  while (text[stop] != '"') {
    if (text[stop] == '\\' && stop + 2 <= text.size()) {
      escaped = true;
      stop += 2;
    } else if ((text[stop] & 0x80) == 0) {
      return invalid;
    }
    while ((text[stop] & 0x80) != 0) {
      const text::CodePoint character = text::decode_utf8(text.rest(stop));
      if (!character.valid) return invalid;
      stop += character.size;
    }
    stop = text.end_of_plain(stop);
  }
  value = {text.data(at), stop - at};
  if (!escaped) return stop;
  const std::size_t start = unescaped.size();
  if (!append_unescaped(unescaped, value)) return invalid;
  value = std::string_view(unescaped).substr(start);
  return stop;
}

/// Writes the tokens of a document in turn.
class TokenWriter {
 public:
  explicit TokenWriter(Token* first) : first_(first), next_(first), parent_(first) {}

  /// Adds what `step` keeps of its text, which is at `at`.
  HWY_INLINE void add_marks(const OutlineStep& step, const char* at) {
    using What = OutlineStep::Mark::What;
    for (const auto& [what, place, size] : step.marks) {
      if (what == What::Name) {
        add(Kind::String, {at + place, size});
      } else if (what == What::Close) {
        Token* const closed = std::exchange(parent_, first_ + parent_->size);
        *closed = Token::make(closed->kind(), {closed->data, at + place + 1}, next_ - closed);
      } else {
        // Until it closes, a container's size holds the place of its parent.
        *next_ = Token::make(what == What::Object ? Kind::Object : Kind::Array, {at + place, 1});
        next_->size = static_cast<std::uint32_t>(parent_ - first_);
        parent_ = next_++;
      }
    }
  }

  void add(Kind kind, std::string_view text) { *next_++ = Token::make(kind, text); }

 private:
  Token* first_;
  Token* next_;
  Token* parent_;
};

[[maybe_unused]] bool walk_padded(const OutlineStep* step, std::size_t size, OutlineWalk& walk) {
  using Then = OutlineStep::Then;
  const MarkedText text(size, walk);
  TokenWriter tokens(walk.tokens.data());
  for (std::size_t at = 0; step != nullptr;) {
    if (!text.has_text_of(*step, at)) {
      step = step->other;
      continue;
    }
    const std::size_t scalar = at + step->size;
    std::size_t after = invalid;
    std::string_view value;
    if (step->then == Then::String) {
      after = text.end_of_plain(scalar);
      value = {text.data(scalar), after - scalar};
      if (text[after] != '"') [[unlikely]] {
        std::string_view decoded;
        after = take_unusual(text, scalar, after, walk.unescaped, decoded);
        if (after == invalid) return false;
        value = decoded;
      }
      ++after;
    } else {
      after = step->then == Then::Bare ? end_of_bare(text, scalar)
              : scalar == size         ? size
                                       : invalid;
      if (after == invalid) {
        step = step->other;
        continue;
      }
      value = {text.data(scalar), after - scalar};
    }
    if (step->keeps_any) [[unlikely]] {
      tokens.add_marks(*step, text.data(at));
      if (step->keeps_scalar)
        tokens.add(step->then == Then::String ? Kind::String : kind_of_bare(text[scalar]), value);
      if (step->then == Then::End) return true;
    }
    at = go_past(*step, scalar, after);
    step = step->next;
  }
  return false;
}

}  // namespace
}  // namespace sluice::json::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::json {
namespace {

/// The walk is slower with AVX-512. Highway's own dispatch cannot leave that out, as it needs the
/// same instruction sets in every file.
auto best_walk() {
#if HWY_TARGETS & HWY_AVX2
  if ((hwy::SupportedTargets() & HWY_AVX2) != 0) return &N_AVX2::walk_padded;
#endif
  return &HWY_STATIC_DISPATCH(walk_padded);
}

}  // namespace

bool walk_outlines(const OutlineStep* start, std::string_view document, OutlineWalk& walk) {
  if (document.size() >= walk.tokens.size()) [[unlikely]] {
    walk.tokens.resize(2 * document.size() + 1);
    walk.padded.resize(walk.tokens.size() + 2 * OutlineWalk::block_size);
    walk.not_plain.resize(walk.padded.size() / 8);
    walk.not_digits.resize(walk.padded.size() / 8);
    // Tokens point into this string, so it must not move.
    walk.unescaped.reserve(walk.tokens.size());
  }
  walk.unescaped.clear();
  std::ranges::copy(document, walk.padded.begin());
  std::memset(&walk.padded[document.size()], 0, OutlineStep::head_size);
  static const auto walk_padded = best_walk();
  return walk_padded(start, document.size(), walk);
}

}  // namespace sluice::json
#endif
