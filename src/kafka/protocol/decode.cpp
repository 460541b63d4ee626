#include <algorithm>

#include "kafka/protocol/layout.h"
#include "kafka/protocol/reader.h"
#include "kafka/protocol/tags.h"

namespace sluice::wire {
namespace {

/// An element can take a hundred times more memory than bytes on the wire.
constexpr std::size_t response_memory = 256 * mib;
constexpr std::size_t request_memory = 32 * mib;

class Decoder {
 public:
  Decoder(Bytes bytes, Version version, bool flexible, std::size_t& memory)
      : reader_(bytes), version_(version), flexible_(flexible), memory_(memory) {}

  void read(const TypeLayout& type, void* to, bool nullable = false) {
    switch (type.kind) {
      case FieldKind::Bool:
        *static_cast<bool*>(to) = reader_.integer<std::int8_t>() != 0;
        return;
      case FieldKind::Number: {
        const Bytes bytes = reader_.take(type.size);
        copy_swapping_order(bytes, static_cast<char*>(to));
        return;
      }
      case FieldKind::Uuid:
        *static_cast<Uuid*>(to) = Uuid::of(reader_.take(sizeof(Uuid)));
        return;
      case FieldKind::Struct:
        return read_struct(type, static_cast<char*>(to));
      case FieldKind::Nullable:
        return read_nullable(type, to, nullable);
      default:
        return read_contents(type, to, read_length(type));
    }
  }

  [[nodiscard]] const Reader& reader() const { return reader_; }

 private:
  /// Reads the length of a string, a blob or an array. It is negative for null.
  std::int64_t read_length(const TypeLayout& type) {
    if (flexible_) return std::int64_t{reader_.unsigned_varint()} - 1;
    if (type.kind == FieldKind::String) return reader_.integer<std::int16_t>();
    return reader_.integer<std::int32_t>();
  }

  void read_contents(const TypeLayout& type, void* to, std::int64_t length) {
    if (length < 0) return reader_.refuse("a field is null that may not be");
    const auto size = static_cast<std::size_t>(length);
    if (size > reader_.rest().size()) return reader_.refuse("a length runs past its end");
    if (type.kind == FieldKind::Records) {
      *static_cast<Bytes*>(to) = reader_.take(size);
    } else if (type.kind == FieldKind::Array) {
      if (size > memory_ / type.element->size) return reader_.refuse("it has too many elements");
      memory_ -= size * type.element->size;
      // The array grows as elements are really read, so a false count allocates nothing.
      for (std::size_t i = 0; i < size && reader_.ok(); ++i) read(*type.element, type.add(to));
    } else {
      *static_cast<std::string*>(to) = reader_.take(size);
    }
  }

  void read_nullable(const TypeLayout& type, void* to, bool nullable) {
    const TypeLayout& element = *type.element;
    if (!nullable) return read(element, type.add(to));
    const bool is_struct = element.kind == FieldKind::Struct;
    const std::int64_t length = is_struct ? reader_.integer<std::int8_t>() : read_length(element);
    if (length < 0) return type.clear(to);
    if (is_struct) return read(element, type.add(to));
    read_contents(element, type.add(to), length);
  }

  void read_field(const FieldLayout& field, char* owner) {
    read(*field.type, owner + field.offset, field.nullable.contains(version_));
  }

  void read_struct(const TypeLayout& type, char* owner) {
    for (const FieldLayout& field : type.fields) {
      if (!field.tagged() && field.versions.contains(version_)) read_field(field, owner);
    }
    if (!flexible_) return;
    for (UnknownTag& tag : read_tags(reader_)) read_tagged(type, owner, tag);
  }

  void read_tagged(const TypeLayout& type, char* owner, UnknownTag& tag) {
    const auto field = std::ranges::find_if(type.fields, [&](const FieldLayout& known) {
      return known.tagged() && known.tag == tag.tag && known.versions.contains(version_);
    });
    if (field == type.fields.end()) {
      auto& unknown = *reinterpret_cast<UnknownTags*>(owner + type.unknown_tags_offset);
      unknown.push_back(std::move(tag));
      return;
    }
    Decoder inner(tag.data, version_, flexible_, memory_);
    inner.read_field(*field, owner);
    if (!inner.reader_.ok()) reader_.refuse(inner.reader_.failure());
  }

  Reader reader_;
  Version version_;
  bool flexible_;
  /// How much memory array elements may still take.
  std::size_t& memory_;
};

}  // namespace

Result<> decode_message(const MessageLayout& layout, Bytes bytes, Version version, void* message) {
  SLUICE_TRY(check_version(layout, version));
  std::size_t memory = layout.name.ends_with("Request") ? request_memory : response_memory;
  Decoder decoder(bytes, version, version >= layout.first_flexible_version, memory);
  decoder.read(*layout.type, message);
  if (decoder.reader().ok()) return {};
  return fail(Fault::Corrupt, "a {} of version {} is corrupt: {}", layout.name, version,
              decoder.reader().failure());
}

}  // namespace sluice::wire
