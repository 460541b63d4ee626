#include "base/json/skimmer.h"

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "base/core/bytes.h"
#include "base/json/grammar.h"
#include "base/json/outline.h"
#include "base/json/parser.h"
#include "base/text/utf8.h"

namespace sluice::json {
namespace {

namespace simd = hwy::HWY_NAMESPACE;

constexpr simd::Full128<std::uint8_t> lanes;
constexpr std::size_t lane_count = OutlineStep::head_size;
constexpr std::size_t largest_skimmed = 64 * kib;

/// Learning costs as much as several parses. So a skimmer earns 1 for a document that fits, pays
/// for one that does not, and leaves a number of documents to the parser when it cannot pay.
constexpr int most_credit = 2048;
constexpr int price_of_a_miss = 32;
constexpr int documents_left_alone = 16384;

[[gnu::always_inline]] inline auto load_lanes(const char* at) {
  return simd::LoadU(lanes, reinterpret_cast<const std::uint8_t*>(at));
}

[[gnu::always_inline]] inline bool starts_with_text_of(const OutlineStep& step, const char* at,
                                                       const char* end) {
  const auto head = simd::And(load_lanes(at), simd::LoadU(lanes, step.head_mask.data()));
  if (!simd::AllTrue(lanes, simd::Eq(head, simd::LoadU(lanes, step.head.data())))) return false;
  if (step.size <= lane_count) return true;
  if (step.size > 2 * lane_count) return std::string_view(at, end).starts_with(step.text);
  const std::size_t tail = step.size - lane_count;
  return simd::AllTrue(lanes, simd::Eq(load_lanes(at + tail), load_lanes(&step.text[tail])));
}

/// The first quote, backslash, control character or byte that is not ASCII from `at` on.
[[gnu::always_inline]] inline const char* end_of_plain(const char* at) {
  constexpr simd::Full128<std::int8_t> signed_lanes;
  for (;; at += lane_count) {
    const auto bytes = simd::BitCast(signed_lanes, load_lanes(at));
    // Flipping this bit turns a quote into a space, and keeps the controls below it.
    const auto flipped = simd::Xor(bytes, simd::Set(signed_lanes, '"' ^ ' '));
    const auto stops = simd::Or(simd::Lt(flipped, simd::Set(signed_lanes, ' ' + 1)),
                                simd::Eq(bytes, simd::Set(signed_lanes, '\\')));
    if (!simd::AllFalse(signed_lanes, stops))
      return at + simd::FindKnownFirstTrue(signed_lanes, stops);
  }
}

/// How many digits start at `at`, or -1 if there are 16 or more.
[[gnu::always_inline]] inline std::ptrdiff_t count_digits(const char* at) {
  const auto values = simd::Sub(load_lanes(at), simd::Set(lanes, '0'));
  return simd::FindFirstTrue(lanes, simd::Eq(simd::Max(values, simd::Set(lanes, 10)), values));
}

/// The end of the number, `true`, `false` or `null` at `at`. Null if there is none.
[[gnu::always_inline]] inline const char* end_of_bare(const char* at, const char* end) {
  if (*at > '9') {
    const bool is_false = std::memcmp(at, "false", 5) == 0;
    const int fits = static_cast<int>(std::memcmp(at, "true", 4) == 0) |
                     static_cast<int>(std::memcmp(at, "null", 4) == 0) | static_cast<int>(is_false);
    return fits != 0 ? at + 4 + static_cast<int>(is_false) : nullptr;
  }
  std::ptrdiff_t digits = count_digits(at);
  // One digit may be a zero. More may not start with one.
  if (digits > 0 && (*at == '0' ? digits : 1) == 1) [[likely]] {
    const char* after = at + digits;
    if (*after == '.') {
      digits = count_digits(after + 1);
      after += digits + 1;
    }
    if (digits > 0 && (*after | 0x20) != 'e') [[likely]]
      return after;
  }
  std::string_view rest(at, end);
  return take_number(rest) ? end - rest.size() : nullptr;
}

/// Gives `after`. Where a scalar is always as long, as an id is, the processor can go on from a
/// guess while the scalar is still being scanned.
[[gnu::always_inline]] inline const char* go_past(const OutlineStep& step, const char* scalar,
                                                  const char* after) {
  if (step.changes_left == 0) return after;
  const char* guess = scalar + step.scalar_size;
  const char* hidden = guess;
  // Otherwise the compiler would use the one for the other.
  asm("" : "+r"(hidden));
  if (guess == after) [[likely]]
    return hidden;
  step.scalar_size = static_cast<std::uint32_t>(after - scalar);
  --step.changes_left;
  return after;
}

}  // namespace

struct Skimmer::Memory {
  /// Writes the tokens of `document`, and says whether it follows the outlines to its end.
  bool skim(std::string_view document);
  /// For a string at `at` that does not end at `stop`. Gives its closing quote, or null.
  const char* take_unusual(const char* at, const char* stop, const char* end,
                           std::string_view& value);

  std::shared_ptr<const Projection> projection;
  Outlines outlines;
  Parser parser;
  /// The document, and zeros after it, so that a vector may be loaded anywhere in it.
  std::vector<char> padded;
  std::vector<Token> tokens;
  std::string unescaped;
  int credit = most_credit;
  int left_alone = 0;
};

[[gnu::noinline]] const char* Skimmer::Memory::take_unusual(const char* at, const char* stop,
                                                            const char* end,
                                                            std::string_view& value) {
  bool escaped = false;
  while (*stop != '"') {
    if (*stop == '\\' && stop + 2 <= end) {
      escaped = true;
      stop += 2;
    } else if (static_cast<unsigned char>(*stop) < 0x80) {
      return nullptr;
    }
    while (static_cast<unsigned char>(*stop) >= 0x80) {
      const text::CodePoint character = text::decode_utf8({stop, end});
      if (!character.valid) return nullptr;
      stop += character.size;
    }
    stop = end_of_plain(stop);
  }
  value = {at, stop};
  if (!escaped) return stop;
  const std::size_t start = unescaped.size();
  if (!append_unescaped(unescaped, value)) return nullptr;
  value = std::string_view(unescaped).substr(start);
  return stop;
}

bool Skimmer::Memory::skim(std::string_view document) {
  using What = OutlineStep::Mark::What;
  if (document.size() >= tokens.size()) [[unlikely]] {
    tokens.resize(2 * document.size() + 1);
    padded.resize(tokens.size() + 2 * lane_count);
    // Tokens point into this string, so it must not move.
    unescaped.reserve(tokens.size());
  }
  unescaped.clear();
  std::ranges::copy(document, padded.begin());
  std::memset(&padded[document.size()], 0, 2 * lane_count);
  const char* at = padded.data();
  const char* const end = at + document.size();
  Token* const first = tokens.data();
  Token* next = first;
  Token* parent = first;

  for (const OutlineStep* step = outlines.start(); step != nullptr;) {
    if (!starts_with_text_of(*step, at, end)) {
      step = step->other;
      continue;
    }
    const char* const scalar = at + step->size;
    const char* after = nullptr;
    std::string_view value;
    if (step->then == OutlineStep::Then::String) {
      after = end_of_plain(scalar);
      value = {scalar, after};
      if (*after != '"') [[unlikely]] {
        std::string_view decoded;
        after = take_unusual(scalar, after, end, decoded);
        if (after == nullptr) return false;
        value = decoded;
      }
      ++after;
    } else {
      const bool ends = step->then == OutlineStep::Then::End;
      after = ends ? (scalar == end ? end : nullptr) : end_of_bare(scalar, end);
      if (after == nullptr) {
        step = step->other;
        continue;
      }
      value = {scalar, after};
    }
    if (step->keeps_any) {
      for (const auto& [what, place, size] : step->marks) {
        if (what == What::Name) {
          *next++ = Token::make(Kind::String, {at + place, size});
        } else if (what == What::Close) {
          Token* const closed = std::exchange(parent, first + parent->size);
          *closed = Token::make(closed->kind(), {closed->data, at + place + 1}, next - closed);
        } else {
          // Until it closes, a container's size holds the place of its parent.
          *next = Token::make(what == What::Object ? Kind::Object : Kind::Array, {at + place, 1});
          next->size = static_cast<std::uint32_t>(parent - first);
          parent = next++;
        }
      }
      if (step->keeps_scalar) {
        const bool quoted = step->then == OutlineStep::Then::String;
        *next++ = Token::make(quoted ? Kind::String : kind_of_bare(*scalar), value);
      }
      if (step->then == OutlineStep::Then::End) return true;
    }
    at = go_past(*step, scalar, after);
    step = step->next;
  }
  return false;
}

Skimmer::Skimmer(std::shared_ptr<const Projection> projection)
    : memory_(std::make_unique<Memory>(std::move(projection))) {}
Skimmer::Skimmer(Skimmer&& other) noexcept = default;
Skimmer& Skimmer::operator=(Skimmer&& other) noexcept = default;
Skimmer::~Skimmer() = default;

const Token* Skimmer::skim(std::string_view text) {
  Memory& memory = *memory_;
  if (memory.left_alone > 0 || text.size() > largest_skimmed || !memory.skim(text)) return nullptr;
  memory.credit = std::min(memory.credit + 1, most_credit);
  return memory.tokens.data();
}

Result<std::optional<Node>> Skimmer::parse(std::string_view text) {
  if (const Token* const root = skim(text)) return Node(root);
  Memory& memory = *memory_;
  if (memory.left_alone > 0 || text.size() > largest_skimmed) {
    memory.left_alone = std::max(memory.left_alone - 1, 0);
    return memory.parser.parse(text);
  }
  const std::optional<Node> root = SLUICE_TRY(memory.parser.parse(text));
  if (!root || !root->is_container()) return root;
  memory.outlines.learn(text, *memory.projection);
  memory.credit -= price_of_a_miss;
  if (memory.credit < 0) {
    memory.credit = most_credit;
    memory.left_alone = documents_left_alone;
  }
  return root;
}

}  // namespace sluice::json
