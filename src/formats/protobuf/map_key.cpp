#include "formats/protobuf/map_key.h"

#include <algorithm>
#include <charconv>
#include <tuple>

#include "base/text/utf8.h"

namespace sluice::protobuf {
namespace {

std::uint64_t number_of(ProtoType type, std::uint64_t bits) {
  const auto low = static_cast<std::uint32_t>(bits);
  switch (type) {
    case ProtoType::Bool:
      return bits != 0 ? 1 : 0;
    case ProtoType::Int32:
    case ProtoType::Sfixed32:
      return static_cast<std::uint64_t>(static_cast<std::int32_t>(low));
    case ProtoType::Sint32:
    case ProtoType::Sint64:
      return static_cast<std::uint64_t>(wire::unzigzag(is_long(type) ? bits : low));
    default:
      return is_long(type) ? bits : low;
  }
}

}  // namespace

MapKey::MapKey(const ProtoField& field, Bytes entry, std::size_t at) : position(at) {
  const std::uint32_t tag = make_tag(field.number, wire_of(field.type));
  const char* next = std::to_address(entry.begin());
  const char* const end = std::to_address(entry.end());
  for (Item item; next != end && read_item(next, end, item) == WireFlaw::None;) {
    if (item.tag != tag) continue;
    if (field.type == ProtoType::String) {
      text = item.bytes();
    } else {
      number = number_of(field.type, item.value);
    }
  }
}

std::string_view MapKey::name(ProtoType type, std::string& scratch) const {
  if (type == ProtoType::String) return text::as_utf8(text, scratch);
  if (type == ProtoType::Bool) return number != 0 ? "true" : "false";
  constexpr std::size_t most_digits = 20;
  scratch.resize(most_digits);
  char* const first = scratch.data();
  const auto spell = [&](auto value) {
    return std::string_view(first, std::to_chars(first, first + most_digits, value).ptr);
  };
  return type == ProtoType::Uint64 || type == ProtoType::Fixed64
             ? spell(number)
             : spell(static_cast<std::int64_t>(number));
}

void mark_displaced(std::span<MapKey> keys) {
  std::ranges::sort(keys, {},
                    [](const MapKey& key) { return std::tie(key.number, key.text, key.position); });
  for (std::size_t i = 1; i < keys.size(); ++i) {
    keys[i - 1].displaced =
        keys[i - 1].number == keys[i].number && keys[i - 1].text == keys[i].text;
  }
  std::ranges::sort(keys, {}, &MapKey::position);
}

}  // namespace sluice::protobuf
