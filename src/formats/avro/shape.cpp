#include "formats/avro/shape.h"

#include <algorithm>

#include "base/json/write.h"

namespace sluice::avro {
namespace {

using schema::Shape;
using Builder = schema::ShapeBuilder<const AvroType*>;

std::string_view logical_example(Logical logical) {
  switch (logical) {
    case Logical::Uuid:
      return R"("00000000-0000-0000-0000-000000000000")";
    case Logical::Duration:
      return R"("P1D")";
    case Logical::Date:
      return R"("2025-01-01")";
    case Logical::Time:
      return R"("12:00:00.000")";
    case Logical::Timestamp:
      return R"("2025-01-01T12:00:00.000Z")";
    case Logical::LocalTimestamp:
      return R"("2025-01-01T12:00:00.000")";
    default:
      return "0";
  }
}

Shape::Node describe_union(const AvroType& type, Builder& builder) {
  // A sample takes the first branch, and a null shows nothing.
  std::vector<const AvroType*> branches = type.inner;
  std::ranges::stable_partition(branches,
                                [](const AvroType* each) { return each->kind != AvroKind::Null; });
  Shape::Node node{.kind = Shape::Kind::Choice};
  for (const AvroType* branch : branches) node.inner.push_back(builder.id_of(branch));
  return node;
}

Shape::Node describe_shape(const AvroType* type, Builder& builder) {
  if (type->logical != Logical::None) {
    return Shape::scalar({std::string(logical_example(type->logical))});
  }
  std::string text;
  switch (type->kind) {
    case AvroKind::Null:
      return Shape::scalar({"null"});
    case AvroKind::Boolean:
      return Shape::scalar({"false"});
    case AvroKind::Int:
    case AvroKind::Long:
      return Shape::scalar({"0"});
    case AvroKind::Float:
    case AvroKind::Double:
      return Shape::scalar({"0.0"});
    case AvroKind::Bytes:
    case AvroKind::String:
      return Shape::scalar({R"("")"});
    case AvroKind::Fixed:
      json::append_string(text, std::string(std::min<std::size_t>(type->size, 4096), '0'));
      return Shape::scalar({text});
    case AvroKind::Enum:
      if (type->symbols.empty()) return {.kind = Shape::Kind::Choice};
      json::append_string(text, type->symbols.front());
      return Shape::scalar({text});
    case AvroKind::Array:
      return {.kind = Shape::Kind::Array, .inner = {builder.id_of(type->inner.front())}};
    case AvroKind::Map:
      return {.kind = Shape::Kind::Object,
              .entries = {builder.id_of(type->inner.front())},
              .entry_name = "key"};
    case AvroKind::Union:
      return describe_union(*type, builder);
    case AvroKind::Record:
      break;
  }
  Shape::Node node{.kind = Shape::Kind::Object};
  for (const AvroField& field : type->fields) {
    node.members.push_back({std::string(field.name), builder.id_of(field.type), !field.preset});
  }
  return node;
}

}  // namespace

Shape shape_of(const AvroType& root) { return Builder::build({&root}, describe_shape); }

}  // namespace sluice::avro
