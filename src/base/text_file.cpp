#include "base/text_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <system_error>

namespace sluice {
namespace {

using namespace std::string_view_literals;

constexpr char32_t replacement = 0xFFFD;

bool is_surrogate(char32_t unit) { return unit >= 0xD800 && unit <= 0xDFFF; }

/// The length of the well-formed UTF-8 sequence that `text` starts with, or 0.
std::size_t utf8_length(Bytes text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t point = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    point = (point << 6) | (next & 0x3F);
  }
  constexpr std::array<char32_t, 5> least = {0, 0, 0x80, 0x800, 0x10000};
  return point >= least.at(length) && point <= 0x10FFFF && !is_surrogate(point) ? length : 0;
}

/// Keeps what is UTF-8, and reads every other byte as Windows-1252.
std::string from_single_bytes(Bytes bytes) {
  constexpr auto from_0x80 = u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ"sv;
  static_assert(from_0x80.size() == 32);
  std::string out;
  while (!bytes.empty()) {
    const std::size_t length = utf8_length(bytes);
    const auto byte = static_cast<unsigned char>(bytes.front());
    if (length > 0) {
      out += bytes.substr(0, length);
    } else {
      append_code_point(out, byte < 0xA0 ? from_0x80[byte - 0x80] : byte);
    }
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

template <typename Unit>
std::basic_string<Unit> units_of(Bytes bytes, std::endian order) {
  std::basic_string<Unit> units;
  for (; bytes.size() >= sizeof(Unit); bytes.remove_prefix(sizeof(Unit))) {
    const auto unit = load_big_endian<Unit>(std::to_address(bytes.begin()));
    units += order == std::endian::big ? unit : std::byteswap(unit);
  }
  return units;
}

std::string from_utf16(Bytes bytes, std::endian order) {
  return utf16_to_utf8(units_of<char16_t>(bytes, order));
}

std::string from_utf32(Bytes bytes, std::endian order) {
  std::string out;
  for (const char32_t point : units_of<char32_t>(bytes, order)) append_code_point(out, point);
  return out;
}

/// Whether most of the bytes at even or odd places are zero, as in UTF-16 text that is mainly
/// ASCII.
bool mostly_zero(Bytes bytes, std::size_t first) {
  std::size_t zeros = 0;
  for (std::size_t at = first; at < bytes.size(); at += 2) zeros += bytes[at] == '\0' ? 1 : 0;
  return bytes.size() % 2 == 0 && zeros * 4 > bytes.size();
}

Result<std::string> read_all(int descriptor, const std::string& path) {
  std::string bytes;
  std::array<char, 16 * kib> block{};
  while (bytes.size() <= max_file_size) {
    const ssize_t count = ::read(descriptor, block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) return unreadable(path, errno);
    if (count > 0) bytes.append(block.data(), static_cast<std::size_t>(count));
  }
  return fail(Fault::Limit, "{} is larger than {} MiB", path, max_file_size / mib);
}

}  // namespace

void append_code_point(std::string& out, char32_t code_point) {
  if (code_point > 0x10FFFF || is_surrogate(code_point)) code_point = replacement;
  if (code_point < 0x80) {
    out += static_cast<char>(code_point);
    return;
  }
  int rest = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xFF80U >> rest) | (code_point >> (6 * rest)));
  while (rest-- > 0) out += static_cast<char>(0x80 | ((code_point >> (6 * rest)) & 0x3F));
}

std::string utf16_to_utf8(std::u16string_view units) {
  std::string out;
  for (std::size_t at = 0; at < units.size(); ++at) {
    char32_t point = units[at];
    if ((point & 0xFC00) == 0xD800 && at + 1 < units.size() && (units[at + 1] & 0xFC00) == 0xDC00) {
      point = 0x10000 + ((point & 0x3FF) << 10) + (units[++at] & 0x3FF);
    }
    append_code_point(out, point);
  }
  return out;
}

Encoding Encoding::of(Bytes start) {
  if (start.starts_with("\xFF\xFE\0\0"sv)) return {4, std::endian::little};
  if (start.starts_with("\0\0\xFE\xFF"sv)) return {4, std::endian::big};
  if (start.starts_with("\xFF\xFE")) return {2, std::endian::little};
  if (start.starts_with("\xFE\xFF")) return {2, std::endian::big};
  if (mostly_zero(start, 1)) return {2, std::endian::little};
  if (mostly_zero(start, 0)) return {2, std::endian::big};
  return {};
}

std::size_t Encoding::whole_size(Bytes bytes) const {
  const std::size_t size = bytes.size() - bytes.size() % unit_size;
  if (unit_size != 2 || size == 0) return size;
  const char16_t last = units_of<char16_t>(bytes.substr(size - 2, 2), order).front();
  return (last & 0xFC00) == 0xD800 ? size - 2 : size;
}

std::string Encoding::to_utf8(Bytes bytes) const {
  if (unit_size == 1) return from_single_bytes(bytes);
  return unit_size == 2 ? from_utf16(bytes, order) : from_utf32(bytes, order);
}

std::string decode_text(Bytes bytes) {
  const std::string utf8 = Encoding::of(bytes).to_utf8(bytes);
  std::string out;
  out.reserve(utf8.size());
  for (std::string_view rest = utf8; !rest.empty();) {
    // Joining files with `cat` leaves a mark at the start of a later line.
    while (rest.starts_with(utf8_mark)) rest.remove_prefix(utf8_mark.size());
    const std::size_t end = rest.find_first_of("\r\n");
    out += rest.substr(0, end);
    if (end == std::string_view::npos) break;
    out += '\n';
    // A CRLF file that was converted once more ends its lines with CR CR LF.
    const std::size_t feed = rest.find_first_not_of('\r', end);
    rest.remove_prefix(feed != std::string_view::npos && rest[feed] == '\n' ? feed + 1 : end + 1);
  }
  return out;
}

std::unexpected<Error> unreadable(std::string_view name, int code) {
  return fail(code == ENOENT ? Fault::NotFound : Fault::Io, "cannot read {}: {}", name,
              std::generic_category().message(code));
}

Result<std::string> read_file(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return unreadable(path, errno);
  auto bytes = read_all(descriptor, path);
  ::close(descriptor);
  return bytes;
}

Result<std::string> read_text_file(const std::string& path) {
  return read_file(path).transform(decode_text);
}

}  // namespace sluice
