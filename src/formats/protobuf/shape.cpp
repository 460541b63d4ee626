#include "formats/protobuf/shape.h"

namespace sluice::protobuf {
namespace {

using schema::Shape;
using Builder = schema::ShapeBuilder<const ProtoMessage*>;

std::string example_of(const ProtoField& field) {
  if (field.enumeration != nullptr) {
    return field.enumeration->is_null ? "null" : field.enumeration->symbols.front().json;
  }
  if (field.type == ProtoType::String || field.type == ProtoType::Bytes) return R"("")";
  if (field.type == ProtoType::Bool) return "false";
  return is_long(field.type) ? R"("0")" : "0";
}

Shape::Id one_value(const ProtoField& field, Builder& builder) {
  if (field.message != nullptr) return builder.id_of(field.message);
  return builder.add(Shape::scalar({example_of(field)}));
}

Shape::Id whole_value(const ProtoField& field, Builder& builder) {
  if (field.map) {
    const ProtoType key = field.message->fields.front().type;
    const char* const other_name = key == ProtoType::Bool ? "false" : "0";
    return builder.add({.kind = Shape::Kind::Object,
                        .entries = {one_value(field.message->fields.back(), builder)},
                        .entry_name = key == ProtoType::String ? "key" : other_name});
  }
  const Shape::Id value = one_value(field, builder);
  return field.repeated ? builder.add({.kind = Shape::Kind::Array, .inner = {value}}) : value;
}

Shape::Node node_of(const ProtoMessage* type, Builder& builder) {
  switch (type->form) {
    case JsonForm::Any:
    case JsonForm::Value:
      return Shape::any();
    case JsonForm::Timestamp:
      return Shape::scalar({R"("2025-01-01T12:00:00Z")"});
    case JsonForm::Duration:
      return Shape::scalar({R"("1s")"});
    case JsonForm::FieldMask:
      return Shape::scalar({R"("")"});
    case JsonForm::Bare:
      return {.kind = Shape::Kind::Choice, .inner = {whole_value(type->fields.front(), builder)}};
    case JsonForm::Object:
      break;
  }
  Shape::Node node{.kind = Shape::Kind::Object};
  for (const ProtoField& field : type->fields) {
    node.members.push_back({field.name, whole_value(field, builder), field.required,
                            field.oneof != no_oneof ? std::optional(field.oneof) : std::nullopt});
  }
  return node;
}

}  // namespace

Shape shape_of(const std::vector<const ProtoMessage*>& roots) {
  return Builder::build(roots, node_of);
}

}  // namespace sluice::protobuf
