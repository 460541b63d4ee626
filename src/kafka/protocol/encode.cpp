#include <algorithm>
#include <limits>

#include "kafka/protocol/layout.h"
#include "kafka/protocol/tags.h"

namespace sluice::wire {
namespace {

class Encoder {
 public:
  Encoder(std::string& out, Version version, bool flexible)
      : out_(out), version_(version), flexible_(flexible) {}

  void write(const TypeLayout& type, const void* from, bool nullable = false) {
    switch (type.kind) {
      case FieldKind::Bool:
        return out_.push_back(*static_cast<const bool*>(from) ? '\1' : '\0');
      case FieldKind::Number:
        out_.append(type.size, '\0');
        return copy_swapping_order({static_cast<const char*>(from), type.size},
                                   out_.data() + out_.size() - type.size);
      case FieldKind::Uuid:
        out_ += static_cast<const Uuid*>(from)->view();
        return;
      case FieldKind::String:
      case FieldKind::Blob:
        return write_sized(type, *static_cast<const std::string*>(from));
      case FieldKind::Records:
        return write_sized(type, *static_cast<const Bytes*>(from));
      case FieldKind::Array:
        return write_array(type, type.elements(from));
      case FieldKind::Nullable:
        return write_nullable(*type.element, type.elements(from).data, nullable);
      case FieldKind::Struct:
        return write_struct(type, static_cast<const char*>(from));
    }
  }

  [[nodiscard]] bool overlong() const { return overlong_; }

 private:
  void write_length(const TypeLayout& type, std::int64_t length) {
    const bool is_string = type.kind == FieldKind::String;
    overlong_ |= length > (is_string ? std::numeric_limits<std::int16_t>::max()
                                     : std::numeric_limits<std::int32_t>::max());
    if (flexible_) return append_varint(out_, static_cast<std::uint64_t>(length + 1));
    if (is_string) return append_big_endian(out_, static_cast<std::int16_t>(length));
    append_big_endian(out_, static_cast<std::int32_t>(length));
  }

  void write_sized(const TypeLayout& type, Bytes bytes) {
    write_length(type, std::ssize(bytes));
    out_ += bytes;
  }

  void write_array(const TypeLayout& type, Elements items) {
    write_length(type, static_cast<std::int64_t>(items.count));
    for (std::size_t i = 0; i < items.count; ++i) {
      write(*type.element, items.data + i * type.element->size);
    }
  }

  void write_nullable(const TypeLayout& element, const void* from, bool nullable) {
    // The generator makes sure that a struct is nullable in all of its versions or in none.
    if (element.kind == FieldKind::Struct) {
      append_big_endian<std::int8_t>(out_, from != nullptr ? 1 : -1);
    } else if (from == nullptr) {
      write_length(element, nullable ? -1 : 0);
    }
    if (from != nullptr) write(element, from);
  }

  void write_field(const FieldLayout& field, const char* owner) {
    write(*field.type, owner + field.offset, field.nullable.contains(version_));
  }

  void write_struct(const TypeLayout& type, const char* owner) {
    UnknownTags tags;
    for (const FieldLayout& field : type.fields) {
      if (!field.versions.contains(version_)) continue;
      if (!field.tagged()) {
        write_field(field, owner);
      } else if (!field.is_default(owner)) {
        Encoder inner(tags.emplace_back(field.tag).data, version_, flexible_);
        inner.write_field(field, owner);
        overlong_ |= inner.overlong_;
      }
    }
    if (!flexible_) return;

    const auto& unknown = *reinterpret_cast<const UnknownTags*>(owner + type.unknown_tags_offset);
    for (const UnknownTag& tag : unknown) {
      const auto place = std::ranges::lower_bound(tags, tag.tag, {}, &UnknownTag::tag);
      if (place == tags.end() || place->tag != tag.tag) tags.insert(place, tag);
    }
    append_tags(out_, tags);
  }

  std::string& out_;
  Version version_;
  bool flexible_;
  bool overlong_ = false;
};

}  // namespace

Result<> encode_message(const MessageLayout& layout, const void* message, Version version,
                        std::string& out) {
  SLUICE_TRY(check_version(layout, version));
  Encoder encoder(out, version, version >= layout.first_flexible_version);
  encoder.write(*layout.type, message);
  if (!encoder.overlong()) return {};
  return fail(Fault::Limit, "a field is too long for a {}", layout.name);
}

}  // namespace sluice::wire
