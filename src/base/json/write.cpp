#include "base/json/write.h"

#include <bit>
#include <cstring>

#include "base/json/simd.h"
#include "base/text/printable.h"
#include "base/text/utf8.h"

namespace sluice::json {
namespace {

/// Whether `"` and `\` are text to escape, or already JSON's own.
enum class Quotes { Escape, Keep };

/// `byte` is one byte or a vector of them, as signed values.
template <Quotes Mode, typename T>
auto needs_a_look(T byte) {
  const auto unusual = (byte < ' ') | (byte == '\x7F');
  if constexpr (Mode == Quotes::Keep) return unusual;
  return unusual | (byte == '"') | (byte == '\\');
}

/// How many bytes at the start of `text` are ASCII that stands for itself.
template <Quotes Mode>
std::size_t plain_size(std::string_view text) {
  using Block [[gnu::vector_size(16)]] = signed char;
  static_assert(std::endian::native == std::endian::little);

  std::size_t size = 0;
  for (; size + sizeof(Block) <= text.size(); size += sizeof(Block)) {
    Block block;
    std::memcpy(&block, text.data() + size, sizeof block);
    const auto found = std::bit_cast<unsigned __int128>(needs_a_look<Mode>(block));
    if (found != 0) return size + std::countr_zero(found) / 8;
  }
  while (size < text.size() && !needs_a_look<Mode>(static_cast<signed char>(text[size]))) ++size;
  return size;
}

/// How many bytes at the start of `text` can be written as they are.
template <Quotes Mode>
std::size_t harmless_size(std::string_view text) {
  std::size_t size = 0;
  while ((size += plain_size<Mode>(text.substr(size))) < text.size()) {
    if (static_cast<unsigned char>(text[size]) < 0x80) break;
    const text::CodePoint next = text::decode_utf8(text.substr(size));
    if (!next.valid || text::is_control(next.value)) break;
    size += next.size;
  }
  return size;
}

}  // namespace

void append_string(std::string& out, std::string_view text) {
  out += '"';
  while (true) {
    const std::size_t harmless = harmless_size<Quotes::Escape>(text);
    out.append(text.substr(0, harmless));
    text.remove_prefix(harmless);
    if (text.empty()) break;

    std::size_t size = 1;
    if (text.front() == '"' || text.front() == '\\') {
      out += '\\';
      out += text.front();
    } else {
      size = text::decode_utf8(text).size;
      text::append_printable(out, text.substr(0, size));
    }
    text.remove_prefix(size);
  }
  out += '"';
}

void append_compact(std::string& out, Node node) {
  if (node.is_container()) {
    append_minified(out, node.text());
  } else if (node.kind() == Kind::String) {
    append_string(out, node.text());
  } else {
    out.append(node.text());
  }
}

void append_embedded(std::string& out, Node container) {
  const std::size_t start = out.size();
  append_minified(out, container.text());
  // What is left to escape can only be inside strings, and is rare.
  const std::size_t end = start + harmless_size<Quotes::Keep>(std::string_view(out).substr(start));
  if (end < out.size()) {
    const std::string rest = out.substr(end);
    out.resize(end);
    text::append_printable(out, rest);
  }
}

}  // namespace sluice::json
