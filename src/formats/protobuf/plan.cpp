#include "formats/protobuf/plan.h"

#include <algorithm>

namespace sluice::protobuf {
namespace {

/// Fields up to this number are found by a table, and the rest by a search.
constexpr std::uint32_t last_tabled_number = 255;

bool is_packable(const Field& field) {
  const Wire wire = wire_of(field.type);
  return field.repeated && wire != Wire::Sized && wire != Wire::Group;
}

std::size_t own_weight(const Message& message) {
  std::size_t weight = 0;
  for (const Field& field : message.fields) {
    if (field.always_shown) weight += field.label.size() + field.default_json.size();
  }
  return weight;
}

Skip skip_of(Wire wire) {
  if (wire == Wire::Varint) return Skip::Varint;
  if (wire == Wire::Sized) return Skip::Sized;
  return wire == Wire::Fixed32 ? Skip::Fixed32 : Skip::Fixed64;
}

void index_fields(Message& message) {
  std::ranges::sort(message.fields, {}, &Field::number);
  std::uint32_t index = 0;
  for (Field& field : message.fields) {
    field.index = index++;
    field.nests = field.message != nullptr || is_packable(field);
    if (const auto tag = make_tag(field.number, wire_of(field.type)); tag < 0x80 && !field.nests) {
      message.skips[tag] = skip_of(wire_of(field.type));
    }
    if (field.number > last_tabled_number) continue;
    message.by_tag.resize(make_tag(field.number + 1, Wire::Varint));
    message.by_tag[make_tag(field.number, wire_of(field.type))] = &field;
    if (is_packable(field)) message.by_tag[make_tag(field.number, Wire::Sized)] = &field;
  }
}

}  // namespace

Wire wire_of(Type type) {
  switch (type) {
    case Type::Double:
    case Type::Fixed64:
    case Type::Sfixed64:
      return Wire::Fixed64;
    case Type::Float:
    case Type::Fixed32:
    case Type::Sfixed32:
      return Wire::Fixed32;
    case Type::String:
    case Type::Bytes:
    case Type::Message:
      return Wire::Sized;
    case Type::Group:
      return Wire::Group;
    default:
      return Wire::Varint;
  }
}

bool is_long(Type type) {
  return type == Type::Int64 || type == Type::Uint64 || type == Type::Sint64 ||
         type == Type::Fixed64 || type == Type::Sfixed64;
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

const Field* Message::search(std::uint32_t tag) const {
  const Item item{.tag = tag};
  const auto field = std::ranges::lower_bound(fields, item.number(), {}, &Field::number);
  if (field == fields.end() || field->number != item.number()) return nullptr;
  const bool fits =
      item.wire() == wire_of(field->type) || (item.wire() == Wire::Sized && is_packable(*field));
  return fits ? &*field : nullptr;
}

void Plan::finish() {
  for (Message& message : messages) {
    index_fields(message);
    message.weight = own_weight(message);
    // An entry without a value still shows one.
    const Message* value = message.is_entry ? message.fields.back().message : nullptr;
    if (value != nullptr) message.weight += own_weight(*value);
    message.holds_any = message.form == Form::Any;
  }
  const auto leads_to_any = [](const Field& field) {
    return field.message != nullptr && field.message->holds_any;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (Message& message : messages) {
      if (message.holds_any || std::ranges::none_of(message.fields, leads_to_any)) continue;
      message.holds_any = changed = true;
    }
  }
}

const Message* Plan::type_at(std::string_view url) const {
  const auto found = by_name.find(url.substr(url.rfind('/') + 1));
  return found != by_name.end() ? found->second : nullptr;
}

}  // namespace sluice::protobuf
