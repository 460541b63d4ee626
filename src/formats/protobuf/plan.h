#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/protobuf/wire.h"

namespace sluice::protobuf {

/// A field's type, in the order of `FieldDescriptorProto.Type`.
enum class ProtoType : std::uint8_t {
  Double = 1,
  Float,
  Int64,
  Uint64,
  Int32,
  Fixed64,
  Fixed32,
  Bool,
  String,
  Group,
  Message,
  Bytes,
  Uint32,
  Enum,
  Sfixed32,
  Sfixed64,
  Sint32,
  Sint64,
};

/// How one value of `type` is stored.
WireType wire_of(ProtoType type);

/// Whether JSON has the type's numbers in quotes.
bool is_long(ProtoType type);

/// How a message is written in JSON. All but `Object` are well-known types.
enum class JsonForm : std::uint8_t {
  Object,
  Any,
  Timestamp,
  Duration,
  FieldMask,
  Bare,   ///< As its only field: the wrappers, `Struct` and `ListValue`.
  Value,  ///< As the field that is set, or null.
};

struct Enum {
  struct Symbol {
    std::int32_t number;
    std::string name;
    std::string json;
  };

  /// The first symbol that was declared with `number`, or null.
  [[nodiscard]] const Symbol* find(std::int32_t number) const;

  std::string name;
  /// By number.
  std::vector<Symbol> symbols;
  /// The number of the symbol that was declared first.
  std::int32_t first = 0;
  /// Whether a number without a symbol counts as an unknown field.
  bool closed = false;
  /// Whether it is `google.protobuf.NullValue`.
  bool is_null = false;
};

struct ProtoMessage;

inline constexpr int no_oneof = -1;

struct ProtoField {
  /// Its place in `ProtoMessage::fields`.
  std::uint32_t index = 0;
  std::uint32_t number = 0;
  ProtoType type = ProtoType::Int32;
  bool repeated = false;
  /// Whether it is a map: repeated, with a `message` of a key and a value.
  bool map = false;
  /// Whether it is written packed. It is read either way.
  bool packed = false;
  /// Whether a zero or empty value is stored.
  bool presence = false;
  bool required = false;
  /// Whether JSON has it even when the bytes do not.
  bool always_shown = false;
  /// Whether a sized item of this field holds more than plain bytes.
  bool nests = false;
  int oneof = no_oneof;
  const ProtoMessage* message = nullptr;
  const Enum* enumeration = nullptr;

  /// For an extension, its full name in square brackets.
  std::string name;
  std::string camel_name;
  /// The name as JSON writes it before the value: `"name":`.
  std::string label;
  /// The JSON of its default. Empty for a single message.
  std::string default_json;
  /// A string's default.
  std::string default_text;
};

/// For each tag of one byte, how to pass a field that needs no check but of its length.
enum class Skip : std::uint8_t { No, Varint, Sized, Fixed32 = 4, Fixed64 = 8 };
using Skips = std::array<Skip, 256>;

/// A type inside another, and the message indexes that writers give it. Writers differ on whether
/// the entry types of maps take up indexes, and a schema's text need not keep those in their
/// places.
struct Nested {
  const ProtoMessage* type = nullptr;
  std::size_t least_index = 0;
  std::size_t most_index = 0;
};

struct ProtoMessage {
  /// The field that is stored with `tag`, or null. A wrong wire type makes a field unknown.
  [[nodiscard]] const ProtoField* field_of(std::uint32_t tag) const {
    return tag < by_tag.size() ? by_tag[tag] : search(tag);
  }
  [[nodiscard]] const ProtoField* search(std::uint32_t tag) const;

  /// The full name, with its package.
  std::string name;
  JsonForm form = JsonForm::Object;
  /// Whether it is a map's key and value.
  bool is_entry = false;
  /// By number.
  std::vector<ProtoField> fields;
  std::vector<const ProtoField*> by_tag;
  Skips skips{};
  std::size_t oneofs = 0;
  /// How much JSON text a message of this type shows, whatever it holds.
  std::size_t weight = 0;
  /// Whether it is an `Any`, or has one at any depth.
  bool holds_any = false;
  /// What the next message index chooses from, without the entries of maps.
  std::vector<Nested> nested;
};

/// The types of a file and its imports. They point at each other, so a plan is never copied. After
/// `finish` it is immutable, and shared between threads.
struct ProtoPlan {
  ProtoPlan() = default;
  ProtoPlan(const ProtoPlan&) = delete;
  ProtoPlan& operator=(const ProtoPlan&) = delete;

  /// Derives the tables of every message from its fields.
  void finish();

  /// The type that an `Any` with this URL holds, or null.
  [[nodiscard]] const ProtoMessage* type_at(std::string_view url) const;

  std::deque<ProtoMessage> messages;
  std::deque<Enum> enums;
  /// Every message type but the entries of maps, by full name.
  std::map<std::string, const ProtoMessage*, std::less<>> by_name;
  /// The top-level types of the file, or of the one that it only stands for, in order.
  std::vector<const ProtoMessage*> top;
};

}  // namespace sluice::protobuf
