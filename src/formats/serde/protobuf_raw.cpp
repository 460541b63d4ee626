#include "formats/serde/protobuf_raw.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <tuple>
#include <vector>

#include "formats/protobuf/wire.h"

namespace sluice::serde {
namespace {

using protobuf::Item;
using protobuf::WireFlaw;
using protobuf::WireType;

/// The fields of every message that is open.
struct Stack final : Memo {
  std::vector<Item> items;
};

/// Fields are printed by number, then by wire type in this order, then as they are stored.
auto print_order(const Item& item) {
  constexpr std::array wires{WireType::Varint, WireType::Fixed32, WireType::Fixed64,
                             WireType::Sized, WireType::Group};
  return std::tuple(item.number(), std::ranges::find(wires, item.wire()) - wires.begin(),
                    item.start);
}

void append_number(std::string& out, std::uint64_t value, int base = 10, std::size_t width = 0) {
  std::array<char, 20> room{};
  const std::string_view digits(room.data(),
                                std::to_chars(room.begin(), room.end(), value, base).ptr);
  out.append(std::max(width, digits.size()) - digits.size(), '0').append(digits);
}

void append_quoted(std::string& out, Bytes bytes) {
  constexpr std::string_view special = "\a\b\f\n\r\t\v\\'\"";
  constexpr std::string_view escapes = "abfnrtv\\'\"";
  out += '"';
  for (const char byte : bytes) {
    if (const std::size_t known = special.find(byte); known != std::string_view::npos) {
      (out += '\\') += escapes[known];
    } else if (byte >= ' ' && byte <= '~') {
      out += byte;
    } else {
      append_number(out += '\\', static_cast<unsigned char>(byte), 8, 3);
    }
  }
  out += '"';
}

class Printer {
 public:
  Printer(std::vector<Item>& items, std::string& out, std::size_t most)
      : items_(items), out_(out), most_(most) {}

  /// Stacks the fields of `bytes`, or none when they are no message.
  WireFlaw split(Bytes bytes) {
    const std::size_t first = items_.size();
    const char* const end = std::to_address(bytes.end());
    for (const char* at = std::to_address(bytes.begin()); at != end;) {
      if (const WireFlaw flaw = protobuf::read_item(at, end, items_.emplace_back());
          flaw != WireFlaw::None) {
        items_.resize(first);
        return flaw;
      }
    }
    std::ranges::sort(std::span(items_).subspan(first), {}, print_order);
    return WireFlaw::None;
  }

  /// Prints and unstacks the fields from `first` on.
  WireFlaw print(std::size_t first, std::size_t depth) {
    if (depth > protobuf::max_nesting) return WireFlaw::Deep;
    for (std::size_t i = first, last = items_.size(); i < last; ++i) {
      if (out_.size() > most_) return WireFlaw::Large;
      const Item item = items_[i];
      append_number(out_.append(2 * depth, ' '), item.number());
      const WireType wire = item.wire();
      if (wire == WireType::Varint) {
        append_number(out_ += ": ", item.value);
      } else if (wire == WireType::Fixed32 || wire == WireType::Fixed64) {
        append_number(out_ += ": 0x", item.value, 16, wire == WireType::Fixed32 ? 8 : 16);
      } else if (split(item.bytes()) != WireFlaw::None) {
        append_quoted(out_ += ": ", item.bytes());
      } else {
        out_ += wire == WireType::Group ? " {\n" : ": {\n";
        if (const WireFlaw flaw = print(last, depth + 1); flaw != WireFlaw::None) return flaw;
        out_.append(2 * depth, ' ') += '}';
      }
      out_ += '\n';
    }
    items_.resize(first);
    return WireFlaw::None;
  }

 private:
  std::vector<Item>& items_;
  std::string& out_;
  std::size_t most_;
};

}  // namespace

Result<Decoded> ProtobufRawSerde::decode(const DecodeInput& input, Scratch& scratch) const {
  if (scratch.memo_as<Stack>() == nullptr) scratch.memo = std::make_unique<Stack>();
  std::vector<Item>& items = static_cast<Stack&>(*scratch.memo).items;
  items.clear();
  scratch.text.clear();
  Printer printer(items, scratch.text, protobuf::max_text_size(input.bytes.size()));
  WireFlaw flaw = printer.split(input.bytes);
  if (flaw == WireFlaw::None) flaw = printer.print(0, 0);
  if (flaw != WireFlaw::None) {
    return Decoded{.note = scratch.note.assign("not Protobuf: ").append(protobuf::describe(flaw))};
  }
  if (!scratch.text.empty()) scratch.text.pop_back();
  return Decoded{.text = scratch.text};
}

}  // namespace sluice::serde
