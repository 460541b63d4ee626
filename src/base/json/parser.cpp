#include "base/json/parser.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <utility>

#include "base/core/bytes.h"
#include "base/json/grammar.h"
#include "base/json/simd.h"

namespace sluice::json {
namespace {

/// A longer text could have more tokens than `Token::extent` can count.
constexpr std::size_t max_size = 512 * mib;

/// Memory for a text beyond this size is given back when the texts get much smaller again.
constexpr std::size_t keep_size = mib;

std::string_view without_mark(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return text;
}

/// A shortcut for numbers such as `7` and `19.99`, whose changing lengths would make a loop
/// mispredict. False means "check in full". It reads the eight bytes that end with `token`.
[[gnu::always_inline]] inline bool is_short_decimal(std::string_view token) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t each = 0x0101010101010101;
  std::uint64_t word = 0;
  if (token.size() > sizeof word) return false;
  std::memcpy(&word, token.data() + token.size() - sizeof word, sizeof word);
  // The top bit of each byte of the token that is not a digit.
  const std::uint64_t others =
      ((((word ^ each * '0') + each * (0x80 - 10)) | word) & each * 0x80) >>
      8 * (sizeof word - token.size());
  if (others == 0) return token[0] != '0' || token.size() == 1;
  const std::size_t point = std::countr_zero(others) / 8;
  return (others & (others - 1)) == 0 && token[point] == '.' && point > 0 &&
         point + 1 < token.size() && (token[0] != '0' || point == 1);
}

/// Checks the grammar of an indexed text and writes its tokens. It does not recurse.
class Builder {
 public:
  /// `tokens` has a place for each index.
  Builder(std::string_view text, Token* tokens, std::string& unescaped)
      : text_(text), first_(tokens), next_(tokens), unescaped_(unescaped) {
    find_backslash(std::to_address(text.begin()));
    unescaped.clear();
    // Tokens point into this string, so it must not move.
    if (text.data() + text.size() != backslash_) unescaped.reserve(text.size());
  }

  /// Whether the text is valid.
  bool build(std::span<const std::uint32_t> indexes) {
    const std::uint32_t* at = indexes.data();
    const std::uint32_t* const last = at + indexes.size() - 2;
    if (at == last) return add_scalar(at);
    // Only a closing bracket can now be last, so nothing else needs a check for the end.
    if (!opens(text_[*at]) || text_[*last] != closer_of(text_[*at])) return false;

    Token* parent = first_;
    char closer = '\0';
    std::size_t depth = 0;
    while (true) {
      if (closer == '}') {
        if (text_[at[0]] != '"' || text_[at[1]] != ':' || !add_string(at)) return false;
        at += 2;
      }
      if (const char start = text_[*at]; opens(start)) {
        // Until it closes, a container's size holds the place of its parent.
        *next_ = {&text_[*at++], static_cast<std::uint32_t>(parent - first_), 0};
        parent = next_++;
        closer = closer_of(start);
        too_deep_ |= ++depth > max_depth;
        if (text_[*at] != closer) continue;
      } else if (!add_scalar(at++)) {
        return false;
      }
      for (; text_[*at] != ','; ++at) {
        if (text_[*at] != closer) return false;
        Token* const closed = std::exchange(parent, first_ + parent->size);
        *closed = Token::make(closer == '}' ? Kind::Object : Kind::Array,
                              {closed->data, &text_[*at] + 1}, next_ - closed);
        if (--depth == 0 || at == last) return depth == 0 && at == last;
        closer = closer_of(*parent->data);
      }
      ++at;
    }
  }

  [[nodiscard]] bool too_deep() const { return too_deep_; }

 private:
  static bool opens(char c) { return c == '{' || c == '['; }
  static char closer_of(char opener) { return opener == '{' ? '}' : ']'; }

  /// Only white space can lie between a token and the next index.
  [[nodiscard, gnu::always_inline]] std::string_view token_at(const std::uint32_t* at) const {
    const char* end = text_.data() + at[1];
    while (is_blank(end[-1])) --end;
    return {text_.data() + at[0], end};
  }

  void find_backslash(const char* from) {
    const char* const end = text_.data() + text_.size();
    const void* const found = std::memchr(from, '\\', end - from);
    backslash_ = found != nullptr ? static_cast<const char*>(found) : end;
  }

  [[gnu::always_inline]] bool add_string(const std::uint32_t* at) {
    const std::string_view quoted = token_at(at);
    const char* const end = quoted.data() + quoted.size() - 1;
    std::string_view value(quoted.data() + 1, end);
    if (backslash_ < end) [[unlikely]] {
      const std::size_t start = unescaped_.size();
      if (!append_unescaped(unescaped_, value)) return false;
      value = {unescaped_.data() + start, unescaped_.size() - start};
      find_backslash(end);
    }
    *next_++ = Token::make(Kind::String, value);
    return true;
  }

  [[gnu::always_inline]] bool add_scalar(const std::uint32_t* at) {
    const char start = text_[*at];
    if (start == '"') return add_string(at);
    const std::string_view token = token_at(at);
    if (start <= '9') {
      *next_++ = Token::make(Kind::Number, token);
      if (at[0] >= sizeof(std::uint64_t) && is_short_decimal(token)) return true;
      std::string_view rest = token;
      return take_number(rest) && rest.empty();
    }
    *next_++ = Token::make(kind_of_bare(start), token);
    return token == "null" || token == "true" || token == "false";
  }

  std::string_view text_;
  Token* first_;
  Token* next_;
  std::string& unescaped_;
  /// The first backslash that no string has consumed, or the end of the text.
  const char* backslash_ = nullptr;
  bool too_deep_ = false;
};

}  // namespace

struct Parser::Memory {
  Indexer indexer;
  std::unique_ptr<Token[]> tokens;
  std::size_t token_capacity = 0;
  std::string unescaped;
};

bool starts_like_container(std::string_view text) {
  text = without_mark(text);
  const auto first = std::ranges::find_if_not(text, is_blank);
  return first != text.end() && (*first == '{' || *first == '[');
}

Parser::Parser() : memory_(std::make_unique<Memory>()) {}
Parser::Parser(Parser&& other) noexcept = default;
Parser& Parser::operator=(Parser&& other) noexcept = default;
Parser::~Parser() = default;

Result<std::optional<Node>> Parser::parse(std::string_view text) {
  text = without_mark(text);
  if (text.size() >= max_size) [[unlikely]] {
    return fail(Fault::Limit, "the text is too large to read as JSON: {} MiB or more",
                max_size / mib);
  }
  if (const std::size_t room = memory_->indexer.capacity();
      room > keep_size && text.size() < room / 64) [[unlikely]] {
    memory_ = std::make_unique<Memory>();
  }

  Memory& memory = *memory_;
  const auto indexes = memory.indexer.index(text);
  if (indexes.empty()) return std::nullopt;
  if (indexes.size() > memory.token_capacity) [[unlikely]] {
    const std::size_t wanted = std::max(indexes.size(), 2 * memory.token_capacity);
    memory.tokens = std::make_unique_for_overwrite<Token[]>(wanted);
    memory.token_capacity = wanted;
  }

  Builder builder(text, memory.tokens.get(), memory.unescaped);
  if (!builder.build(indexes)) return std::nullopt;
  if (builder.too_deep()) {
    return fail(Fault::Limit, "the JSON is nested more than {} deep", max_depth);
  }
  return Node(memory.tokens.get());
}

}  // namespace sluice::json
