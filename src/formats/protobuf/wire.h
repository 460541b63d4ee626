#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

#include "base/core/bytes.h"
#include "kafka/protocol/varint.h"

namespace sluice::protobuf {

/// How deep messages may nest, as in Protobuf's own libraries.
inline constexpr int max_nesting = 100;

/// How much text `size` bytes may turn into, since a few bytes can stand for many names or indents.
constexpr std::size_t max_text_size(std::size_t size) { return (32 * mib) + (32 * size); }

enum class WireType : std::uint32_t { Varint, Fixed64, Sized, Group, GroupEnd, Fixed32 };

constexpr std::uint32_t make_tag(std::uint32_t number, WireType wire) {
  return number << 3 | static_cast<std::uint32_t>(wire);
}

/// Why some bytes are not a message.
enum class WireFlaw { None, Cut, Tag, Deep, Large };

/// The flaw in words, for a decoder's note.
std::string_view describe(WireFlaw flaw);

/// One field as it is stored. It points into the message.
struct Item {
  [[nodiscard]] std::uint32_t number() const { return tag >> 3; }
  [[nodiscard]] WireType wire() const { return static_cast<WireType>(tag & 7); }
  /// The content of a sized field or a group.
  [[nodiscard]] Bytes bytes() const { return {start, value}; }

  std::uint32_t tag = 0;
  /// Where the content starts.
  const char* start = nullptr;
  /// A number's bits, or else the content's size.
  std::uint64_t value = 0;
};

template <typename T>
[[gnu::always_inline]] inline bool read_fixed(const char*& at, const char* end,
                                              std::uint64_t& value) {
  static_assert(std::endian::native == std::endian::little);
  T bits;
  if (static_cast<std::size_t>(end - at) < sizeof bits) return false;
  std::memcpy(&bits, at, sizeof bits);
  at += sizeof bits;
  value = bits;
  return true;
}

/// Reads a varint or a fixed-width number and moves `at` past it.
[[gnu::always_inline]] inline bool read_number(WireType wire, const char*& at, const char* end,
                                               std::uint64_t& value) {
  if (wire == WireType::Varint) return wire::read_varint(at, end, value);
  return wire == WireType::Fixed64 ? read_fixed<std::uint64_t>(at, end, value)
                                   : read_fixed<std::uint32_t>(at, end, value);
}

struct GroupExtent {
  WireFlaw flaw = WireFlaw::None;
  const char* content_end = nullptr;
  const char* end = nullptr;
};

/// Finds the end of the group whose content starts at `at`, inside `depth` other groups.
GroupExtent measure_group(std::uint32_t number, const char* at, const char* end, int depth);

/// Reads one field and moves `at` past it.
[[gnu::always_inline]] inline WireFlaw read_item(const char*& at, const char* end, Item& item,
                                                 int groups = 0) {
  std::uint64_t tag = 0;
  if (!wire::read_varint(at, end, tag)) [[unlikely]]
    return WireFlaw::Cut;
  if (tag < make_tag(1, WireType::Varint) || tag > std::numeric_limits<std::uint32_t>::max())
      [[unlikely]]
    return WireFlaw::Tag;
  item.tag = static_cast<std::uint32_t>(tag);
  const WireType wire = item.wire();
  if (wire == WireType::Sized) {
    if (!wire::read_varint(at, end, item.value) || item.value > static_cast<std::size_t>(end - at))
        [[unlikely]]
      return WireFlaw::Cut;
    item.start = at;
    at += item.value;
    return WireFlaw::None;
  }
  item.start = at;
  if (wire == WireType::Varint || wire == WireType::Fixed64 || wire == WireType::Fixed32) [[likely]]
    return read_number(wire, at, end, item.value) ? WireFlaw::None : WireFlaw::Cut;
  if (wire != WireType::Group) return WireFlaw::Tag;
  const GroupExtent group = measure_group(item.number(), at, end, groups);
  if (group.flaw != WireFlaw::None) return group.flaw;
  item.value = static_cast<std::uint64_t>(group.content_end - at);
  at = group.end;
  return WireFlaw::None;
}

}  // namespace sluice::protobuf
