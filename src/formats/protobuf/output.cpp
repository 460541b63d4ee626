#include "formats/protobuf/output.h"

#include <algorithm>

namespace sluice::protobuf {

void append_bits(std::string& out, WireType wire, std::uint64_t bits) {
  if (wire == WireType::Varint) return append_varint(out, bits);
  const int width = wire == WireType::Fixed64 ? 64 : 32;
  for (int shift = 0; shift < width; shift += 8) out += static_cast<char>(bits >> shift);
}

void append_scalar(std::string& out, const ProtoField& field, const Item& item) {
  const WireType wire = wire_of(field.type);
  append_tag(out, field.number, wire);
  if (wire != WireType::Sized) return append_bits(out, wire, item.value);
  append_varint(out, item.value);
  out += item.bytes();
}

void append_text(std::string& out, const ProtoField& field, Bytes text) {
  append_scalar(out, field, {.start = text.data(), .value = text.size()});
}

Enclosure::Enclosure(std::string& out, const ProtoField& field)
    : out_(out), field_(field), start_(out.size()) {
  const bool is_group = field.type == ProtoType::Group;
  append_tag(out, field.number, is_group ? WireType::Group : WireType::Sized);
  if (!is_group) out += '\0';  // Most sizes take one byte, and then nothing has to move.
  content_ = out.size();
}

void Enclosure::close() {
  if (field_.type == ProtoType::Group) return append_tag(out_, field_.number, WireType::GroupEnd);
  const std::size_t size = out_.size() - content_;
  if (size >= 0x80) out_.insert(content_, wire::varint_size(size) - 1, '\0');
  wire::write_varint(&out_[content_ - 1], size);
}

void Enclosure::close_unless_empty() {
  if (out_.size() == content_) return out_.resize(start_);
  close();
}

std::uint64_t zero_bits(const ProtoField& field) {
  return field.enumeration != nullptr ? static_cast<std::uint64_t>(field.enumeration->first) : 0;
}

bool append_least(std::string& out, const ProtoMessage& type, int depth, std::size_t limit) {
  if (depth > max_nesting || out.size() > limit) return false;
  // A `Value` has to be of some kind, and its first is null.
  if (type.form == JsonForm::Value) return append_zero(out, type.fields.front(), depth, limit);
  return std::ranges::all_of(type.fields, [&](const ProtoField& field) {
    return !field.required || append_zero(out, field, depth, limit);
  });
}

bool append_zero(std::string& out, const ProtoField& field, int depth, std::size_t limit) {
  if (field.message == nullptr) {
    append_scalar(out, field, {.value = zero_bits(field)});
    return true;
  }
  Enclosure enclosure(out, field);
  if (!append_least(out, *field.message, depth + 1, limit)) return false;
  enclosure.close();
  return true;
}

}  // namespace sluice::protobuf
