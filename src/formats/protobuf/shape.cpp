#include "formats/protobuf/shape.h"

namespace sluice::protobuf {
namespace {

using schema::Shape;
using Builder = schema::ShapeBuilder<const Message*>;

std::string example_of(const Field& field) {
  if (field.enumeration != nullptr) {
    return field.enumeration->is_null ? "null" : field.enumeration->symbols.front().json;
  }
  if (field.type == Type::String || field.type == Type::Bytes) return R"("")";
  if (field.type == Type::Bool) return "false";
  return is_long(field.type) ? R"("0")" : "0";
}

Shape::Id one_value(const Field& field, Builder& builder) {
  if (field.message != nullptr) return builder.id_of(field.message);
  return builder.add(Shape::scalar({example_of(field)}));
}

Shape::Id whole_value(const Field& field, Builder& builder) {
  if (field.map) {
    const Type key = field.message->fields.front().type;
    const char* const other_name = key == Type::Bool ? "false" : "0";
    return builder.add({.kind = Shape::Kind::Object,
                        .entries = {one_value(field.message->fields.back(), builder)},
                        .entry_name = key == Type::String ? "key" : other_name});
  }
  const Shape::Id value = one_value(field, builder);
  return field.repeated ? builder.add({.kind = Shape::Kind::Array, .inner = {value}}) : value;
}

Shape::Node node_of(const Message* type, Builder& builder) {
  switch (type->form) {
    case Form::Any:
    case Form::Value:
      return Shape::any();
    case Form::Timestamp:
      return Shape::scalar({R"("2025-01-01T12:00:00Z")"});
    case Form::Duration:
      return Shape::scalar({R"("1s")"});
    case Form::FieldMask:
      return Shape::scalar({R"("")"});
    case Form::Bare:
      return {.kind = Shape::Kind::Choice, .inner = {whole_value(type->fields.front(), builder)}};
    case Form::Object:
      break;
  }
  Shape::Node node{.kind = Shape::Kind::Object};
  for (const Field& field : type->fields) {
    node.members.push_back({field.name, whole_value(field, builder), field.required,
                            field.oneof != no_oneof ? std::optional(field.oneof) : std::nullopt});
  }
  return node;
}

}  // namespace

Shape shape_of(const std::vector<const Message*>& roots) { return Builder::build(roots, node_of); }

}  // namespace sluice::protobuf
