#include "formats/protobuf/plan.h"

#include <algorithm>

namespace sluice::protobuf {
namespace {

/// Fields up to this number are found by a table, and the rest by a search.
constexpr std::uint32_t last_tabled_number = 255;

bool is_packable(const ProtoField& field) {
  const WireType wire = wire_of(field.type);
  return field.repeated && wire != WireType::Sized && wire != WireType::Group;
}

std::size_t own_weight(const ProtoMessage& message) {
  std::size_t weight = 0;
  for (const ProtoField& field : message.fields) {
    if (field.always_shown) weight += field.label.size() + field.default_json.size();
  }
  return weight;
}

Skip skip_of(WireType wire) {
  if (wire == WireType::Varint) return Skip::Varint;
  if (wire == WireType::Sized) return Skip::Sized;
  return wire == WireType::Fixed32 ? Skip::Fixed32 : Skip::Fixed64;
}

void index_fields(ProtoMessage& message) {
  std::ranges::sort(message.fields, {}, &ProtoField::number);
  std::uint32_t index = 0;
  for (ProtoField& field : message.fields) {
    field.index = index++;
    field.nests = field.message != nullptr || is_packable(field);
    if (const auto tag = make_tag(field.number, wire_of(field.type)); tag < 0x80 && !field.nests) {
      message.skips[tag] = skip_of(wire_of(field.type));
    }
    if (field.number > last_tabled_number) continue;
    message.by_tag.resize(make_tag(field.number + 1, WireType::Varint));
    message.by_tag[make_tag(field.number, wire_of(field.type))] = &field;
    if (is_packable(field)) message.by_tag[make_tag(field.number, WireType::Sized)] = &field;
  }
}

}  // namespace

WireType wire_of(ProtoType type) {
  switch (type) {
    case ProtoType::Double:
    case ProtoType::Fixed64:
    case ProtoType::Sfixed64:
      return WireType::Fixed64;
    case ProtoType::Float:
    case ProtoType::Fixed32:
    case ProtoType::Sfixed32:
      return WireType::Fixed32;
    case ProtoType::String:
    case ProtoType::Bytes:
    case ProtoType::Message:
      return WireType::Sized;
    case ProtoType::Group:
      return WireType::Group;
    default:
      return WireType::Varint;
  }
}

bool is_long(ProtoType type) {
  return type == ProtoType::Int64 || type == ProtoType::Uint64 || type == ProtoType::Sint64 ||
         type == ProtoType::Fixed64 || type == ProtoType::Sfixed64;
}

const Enum::Symbol* Enum::find(std::int32_t number) const {
  // Most enums count up from zero. With aliases, the one in that place may not be the first.
  const auto place = static_cast<std::size_t>(number);
  if (place < symbols.size() && symbols[place].number == number &&
      (place == 0 || symbols[place - 1].number != number)) {
    return &symbols[place];
  }
  const auto found = std::ranges::lower_bound(symbols, number, {}, &Symbol::number);
  return found != symbols.end() && found->number == number ? &*found : nullptr;
}

const ProtoField* ProtoMessage::search(std::uint32_t tag) const {
  const Item item{.tag = tag};
  const auto field = std::ranges::lower_bound(fields, item.number(), {}, &ProtoField::number);
  if (field == fields.end() || field->number != item.number()) return nullptr;
  const bool fits = item.wire() == wire_of(field->type) ||
                    (item.wire() == WireType::Sized && is_packable(*field));
  return fits ? &*field : nullptr;
}

void ProtoPlan::finish() {
  for (ProtoMessage& message : messages) {
    index_fields(message);
    message.weight = own_weight(message);
    // An entry without a value still shows one.
    const ProtoMessage* value = message.is_entry ? message.fields.back().message : nullptr;
    if (value != nullptr) message.weight += own_weight(*value);
    message.holds_any = message.form == JsonForm::Any;
  }
  const auto leads_to_any = [](const ProtoField& field) {
    return field.message != nullptr && field.message->holds_any;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (ProtoMessage& message : messages) {
      if (message.holds_any || std::ranges::none_of(message.fields, leads_to_any)) continue;
      message.holds_any = changed = true;
    }
  }
}

const ProtoMessage* ProtoPlan::type_at(std::string_view url) const {
  const auto found = by_name.find(url.substr(url.rfind('/') + 1));
  return found != by_name.end() ? found->second : nullptr;
}

}  // namespace sluice::protobuf
