#include "engine/filter/format.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/core/strings.h"
#include "formats/serde/serde.h"

namespace sluice::filter {
namespace {

using namespace std::string_view_literals;

struct FormatWords {
  std::string_view name;
  std::string_view reason;
};

constexpr std::array<FormatWords, formats> format_words{{
    {"plain", ""},
    {"json", ""},
    {"text", "a path needs JSON, and none was found"},
    {"broken-json", "likely JSON that is malformed, in a string or among other text"},
    {"framed", "likely in the Schema Registry's framing"},
    {"gzip", "likely compressed with gzip"},
    {"base64-gzip", "likely gzip in Base64"},
    {"zstd", "likely compressed with zstd"},
    {"lz4", "likely compressed with LZ4"},
    {"snappy", "likely compressed with Snappy"},
    {"zlib", "likely compressed with zlib"},
    {"utf-16", "likely UTF-16 text"},
    {"java", "likely in Java's serialization"},
    {"avro-file", "likely in Avro's file format"},
    {"binary", "binary, such as Avro, Protobuf or a number"},
    {"unfit", "the serde did not fit"},
    {"partial", "the serde left some of the data out"},
}};

/// Text has no control characters but white space, and the escape that starts a colour.
bool has_control(Bytes bytes) {
  constexpr std::uint64_t each = 0x0101'0101'0101'0101;
  const auto is_control = [](unsigned char byte) {
    return byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t' && byte != '\x1b';
  };
  if (bytes.size() >= sizeof each) {
    // Eight bytes at a time. The last word may overlap the one before.
    std::uint64_t below_space = 0;
    for (std::size_t at = 0; at < bytes.size(); at += sizeof each) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[std::min(at, bytes.size() - sizeof each)], sizeof word);
      below_space |= (word - each * ' ') & ~word;
    }
    if ((below_space & each * 0x80) == 0) return false;
  }
  return std::ranges::any_of(bytes, is_control);
}

/// MessagePack and CBOR start with a byte that no UTF-8 character does.
bool starts_no_character(unsigned char byte) {
  return (byte >= 0x80 && byte < 0xC2) || byte > 0xF4;
}

PayloadFormat guess_binary(Bytes bytes) {
  constexpr std::array<std::pair<Bytes, PayloadFormat>, 12> magic{{
      {"\x1f\x8b"sv, PayloadFormat::Gzip},
      {"\x28\xb5\x2f\xfd"sv, PayloadFormat::Zstd},
      {"\x04\x22\x4d\x18"sv, PayloadFormat::Lz4},
      {"\x82SNAPPY"sv, PayloadFormat::Snappy},
      {"\xff\x06\0\0sNaPpY"sv, PayloadFormat::Snappy},
      {"\x78\x01"sv, PayloadFormat::Zlib},
      {"\x78\x9c"sv, PayloadFormat::Zlib},
      {"\x78\xda"sv, PayloadFormat::Zlib},
      {"\xff\xfe"sv, PayloadFormat::Utf16},
      {"\xfe\xff"sv, PayloadFormat::Utf16},
      {"\xac\xed\0\x05"sv, PayloadFormat::Java},
      {"Obj\x01"sv, PayloadFormat::AvroFile},
  }};
  for (const auto& [start, format] : magic) {
    if (bytes.starts_with(start)) return format;
  }
  if (serde::looks_registry_framed(bytes)) return PayloadFormat::Framed;
  // ASCII in UTF-16 has a zero in every other byte.
  const auto is_zero = [bytes](std::size_t at) { return bytes[at] == 0; };
  const bool alternates = bytes.size() >= 4 && bytes.size() % 2 == 0 && is_zero(0) != is_zero(1) &&
                          is_zero(0) == is_zero(2) && is_zero(1) == is_zero(3);
  return alternates ? PayloadFormat::Utf16 : PayloadFormat::Binary;
}

}  // namespace

std::string_view name_of(PayloadFormat format) {
  return format_words.at(std::to_underlying(format)).name;
}

std::string_view reason_of(PayloadFormat format) {
  return format_words.at(std::to_underlying(format)).reason;
}

std::optional<PayloadFormat> format_named(std::string_view name) {
  const auto* const found = std::ranges::find(format_words, name, &FormatWords::name);
  if (found == format_words.end()) return std::nullopt;
  return static_cast<PayloadFormat>(found - format_words.begin());
}

PayloadFormat guess_format(Bytes bytes) {
  constexpr std::size_t looked_at = 64;
  if (bytes.empty()) return PayloadFormat::Plain;
  if (starts_no_character(static_cast<unsigned char>(bytes.front())) ||
      has_control(bytes.substr(0, looked_at))) {
    return guess_binary(bytes);
  }
  if (bytes.starts_with("H4sI")) return PayloadFormat::Base64Gzip;
  constexpr Bytes byte_order_mark = "\xef\xbb\xbf";
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  const bool padded = !bytes.empty() && (bytes.front() <= ' ' || bytes.back() <= ' ');
  return is_bracketed(padded ? trim(bytes) : bytes) ? PayloadFormat::Json : PayloadFormat::Text;
}

}  // namespace sluice::filter
