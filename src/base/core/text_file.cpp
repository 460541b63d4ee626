#include "base/core/text_file.h"

#include <fcntl.h>
#include <simdutf.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <system_error>

// These are glibc's. Beside simdutf's header, conda keeps an <iconv.h> that would rename them to
// GNU libiconv's, which knows other encodings.
extern "C" {
void* iconv_open(const char* to, const char* from);
std::size_t iconv(void* handle, char** from, std::size_t* left, char** to, std::size_t* room);
int iconv_close(void* handle);
}

namespace sluice {
namespace {

using namespace std::string_view_literals;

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

/// `TextDecoder::convert` for UTF-16 or UTF-32, as `Unit` says.
template <typename Unit>
bool convert_units(std::endian order, Bytes& bytes, std::string& out, bool last) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  bytes.copy(reinterpret_cast<char*>(units.data()), units.size() * sizeof(Unit));
  if (order != std::endian::native)
    std::ranges::transform(units, units.begin(), std::byteswap<Unit>);
  const std::size_t start = out.size();
  out.resize(start + 4 * units.size());
  std::size_t valid = 0;
  if constexpr (sizeof(Unit) == 2) {
    // A high surrogate at the end waits for its other half.
    if (!units.empty() && (units.back() & 0xFC00) == 0xD800) units.pop_back();
    valid = simdutf::validate_utf16_with_errors(units.data(), units.size()).count;
    out.resize(start + simdutf::convert_utf16_to_utf8(units.data(), valid, out.data() + start));
  } else {
    valid = simdutf::validate_utf32_with_errors(units.data(), units.size()).count;
    out.resize(start + simdutf::convert_utf32_to_utf8(units.data(), valid, out.data() + start));
  }
  bytes.remove_prefix(valid * sizeof(Unit));
  return last ? bytes.empty() : valid == units.size();
}

/// `TextDecoder::convert` for the encoding that iconv has opened as `handle`.
bool convert_by_iconv(const std::shared_ptr<void>& handle, Bytes& bytes, std::string& out,
                      bool last) {
  std::array<char, 4 * kib> block{};
  const auto step = [&](char** from, std::size_t* left) {
    char* to = block.data();
    std::size_t room = block.size();
    const bool stopped = ::iconv(handle.get(), from, left, &to, &room) == std::string::npos;
    const int cause = stopped ? errno : 0;
    out.append(block.data(), block.size() - room);
    return cause;
  };
  char* from = const_cast<char*>(std::to_address(bytes.begin()));
  std::size_t left = bytes.size();
  int cause = left > 0 ? E2BIG : 0;
  while (cause == E2BIG) cause = step(&from, &left);
  bytes.remove_prefix(bytes.size() - left);
  // Some encodings hold a letter back, in case an accent follows.
  if (last && cause == 0) cause = step(nullptr, nullptr);
  return cause == 0 || (cause == EINVAL && !last);
}

}  // namespace

std::optional<std::string> marked_encoding(Bytes bytes) {
  if (bytes.starts_with(utf8_mark)) return "UTF-8";
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  return std::nullopt;
}

Result<TextDecoder> TextDecoder::open(const std::string& encoding) {
  const auto order = encoding.ends_with("LE") ? std::endian::little : std::endian::big;
  if (encoding == "UTF-16LE" || encoding == "UTF-16BE")
    return TextDecoder(std::bind_front(convert_units<char16_t>, order));
  if (encoding == "UTF-32LE" || encoding == "UTF-32BE")
    return TextDecoder(std::bind_front(convert_units<char32_t>, order));
  // iconv takes no name for the locale's encoding, and what follows a slash for options.
  if (!encoding.empty() && encoding.find_first_of("/\0"sv) == std::string::npos) {
    auto* const handle = ::iconv_open("UTF-8", encoding.c_str());
    if (std::bit_cast<std::intptr_t>(handle) != -1)
      return TextDecoder(
          std::bind_front(convert_by_iconv, std::shared_ptr<void>(handle, ::iconv_close)));
  }
  return fail(Fault::Invalid,
              "this system has no such encoding: `iconv -l` lists the names, such as windows-1252");
}

Result<std::string> to_utf8(Bytes bytes, const std::string& encoding) {
  const std::string name = marked_encoding(bytes).value_or(encoding);
  std::string text;
  const bool whole = SLUICE_TRY(TextDecoder::open(name)).convert(bytes, text, true);
  // UTF-16 with no mark would pass for UTF-8 that is full of NULs.
  if (const std::size_t nul = text.find('\0'); !whole || nul != std::string::npos) {
    return fail(Fault::Invalid, "line {} is not {} text",
                std::ranges::count(Bytes(text).substr(0, nul), '\n') + 1, name);
  }
  if (text.starts_with(utf8_mark)) text.erase(0, utf8_mark.size());
  return text;
}

Result<std::string> decode_text(Bytes bytes) {
  const std::string utf8 = SLUICE_TRY(to_utf8(bytes));
  std::string out;
  out.reserve(utf8.size());
  for (std::string_view rest = utf8; !rest.empty();) {
    // Joining files with `cat` leaves a mark at the start of a later line.
    while (rest.starts_with(utf8_mark)) rest.remove_prefix(utf8_mark.size());
    const std::size_t end = rest.find_first_of("\r\n");
    out += rest.substr(0, end);
    if (end == std::string_view::npos) break;
    out += '\n';
    rest.remove_prefix(end + (rest.substr(end, 2) == "\r\n" ? 2 : 1));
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
  auto text = decode_text(SLUICE_TRY(read_file(path)));
  if (text) return text;
  return fail(Fault::Invalid, "{}: {}; save the file as UTF-8", path, text.error().message);
}

}  // namespace sluice
