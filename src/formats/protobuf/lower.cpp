#include "formats/protobuf/lower.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>
#include <array>

#include "formats/schema/writer.h"

namespace sluice::protobuf {
namespace {

namespace pb = google::protobuf;

static_assert(static_cast<int>(ProtoType::Sint64) == pb::FieldDescriptor::TYPE_SINT64);

struct WellKnown {
  std::string_view name;
  /// The types of its fields 1, 2 and so on. A schema may give the name to something else.
  std::string_view shape;
  JsonForm form;
};

constexpr auto well_known = std::to_array<WellKnown>({
    {"Any", "string bytes ", JsonForm::Any},
    {"Timestamp", "int64 int32 ", JsonForm::Timestamp},
    {"Duration", "int64 int32 ", JsonForm::Duration},
    {"FieldMask", "repeated string ", JsonForm::FieldMask},
    {"Value", "enum double string bool message message ", JsonForm::Value},
    {"Struct", "repeated message ", JsonForm::Bare},
    {"ListValue", "repeated message ", JsonForm::Bare},
    {"DoubleValue", "double ", JsonForm::Bare},
    {"FloatValue", "float ", JsonForm::Bare},
    {"Int64Value", "int64 ", JsonForm::Bare},
    {"UInt64Value", "uint64 ", JsonForm::Bare},
    {"Int32Value", "int32 ", JsonForm::Bare},
    {"UInt32Value", "uint32 ", JsonForm::Bare},
    {"BoolValue", "bool ", JsonForm::Bare},
    {"StringValue", "string ", JsonForm::Bare},
    {"BytesValue", "bytes ", JsonForm::Bare},
});

JsonForm form_of(const pb::Descriptor& type) {
  const auto known = std::ranges::find(well_known, type.name(), &WellKnown::name);
  if (known == well_known.end() || type.extension_range_count() > 0 ||
      type.full_name() != "google.protobuf." + std::string(known->name)) {
    return JsonForm::Object;
  }
  std::string shape;
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor& field = *type.field(i);
    const bool chosen = field.containing_oneof() != nullptr;
    if (field.number() != i + 1 || chosen != (known->form == JsonForm::Value))
      return JsonForm::Object;
    shape.append(field.is_repeated() ? "repeated " : "").append(field.type_name()).append(" ");
  }
  return shape == known->shape ? known->form : JsonForm::Object;
}

std::string json_string(std::string_view text) {
  schema::Writer out;
  out.string(text);
  return std::string(out.text());
}

std::string default_json(const pb::FieldDescriptor& from, const ProtoField& field) {
  if (field.repeated) return field.map ? "{}" : "[]";
  schema::Writer out;
  switch (from.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_INT32:
      return std::to_string(from.default_value_int32());
    case pb::FieldDescriptor::CPPTYPE_UINT32:
      return std::to_string(from.default_value_uint32());
    case pb::FieldDescriptor::CPPTYPE_INT64:
      return json_string(std::to_string(from.default_value_int64()));
    case pb::FieldDescriptor::CPPTYPE_UINT64:
      return json_string(std::to_string(from.default_value_uint64()));
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return from.default_value_bool() ? "true" : "false";
    case pb::FieldDescriptor::CPPTYPE_ENUM:
      return field.enumeration->find(from.default_value_enum()->number())->json;
    case pb::FieldDescriptor::CPPTYPE_DOUBLE:
      out.real(from.default_value_double());
      break;
    case pb::FieldDescriptor::CPPTYPE_FLOAT:
      out.real(from.default_value_float());
      break;
    case pb::FieldDescriptor::CPPTYPE_STRING:
      if (field.type == ProtoType::String) return json_string(from.default_value_string());
      out.base64(from.default_value_string());
      break;
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      break;
  }
  return std::string(out.text());
}

class Lowering {
 public:
  Lowering(ProtoPlan& plan, Entries entries) : plan_(plan), entries_(entries) {}

  /// The type's place in the plan. `fill` gives it its content.
  const ProtoMessage* declare(const pb::Descriptor* type) {
    ProtoMessage*& message = messages_[type];
    if (message == nullptr) {
      message = &plan_.messages.emplace_back();
      unfilled_.push_back(type);
    }
    return message;
  }

  void fill() {
    while (!unfilled_.empty()) {
      const pb::Descriptor* type = unfilled_.back();
      unfilled_.pop_back();
      fill(*type, *messages_.at(type));
    }
  }

 private:
  void fill(const pb::Descriptor& type, ProtoMessage& message) {
    message.name = type.full_name();
    message.form = form_of(type);
    message.is_entry = type.map_key() != nullptr;
    message.oneofs = static_cast<std::size_t>(type.real_oneof_decl_count());
    if (!message.is_entry) plan_.by_name.emplace(message.name, &message);

    std::vector<const pb::FieldDescriptor*> fields;
    type.file()->pool()->FindAllExtensions(&type, &fields);
    for (int i = 0; i < type.field_count(); ++i) fields.push_back(type.field(i));
    for (const pb::FieldDescriptor* field : fields) message.fields.push_back(lower_field(*field));

    for (int i = 0; i < type.nested_type_count(); ++i) {
      const pb::Descriptor* inner = type.nested_type(i);
      if (inner->map_key() != nullptr) continue;
      const auto counted = static_cast<std::size_t>(i);
      message.nested.push_back({declare(inner),
                                entries_ == Entries::Implied ? message.nested.size() : counted,
                                counted});
    }
  }

  ProtoField lower_field(const pb::FieldDescriptor& from) {
    ProtoField field{.number = static_cast<std::uint32_t>(from.number()),
                     .type = static_cast<ProtoType>(from.type()),
                     .repeated = from.is_repeated(),
                     .map = from.is_map(),
                     .packed = from.is_packed(),
                     .presence = from.has_presence(),
                     .required = from.is_required()};
    if (const pb::OneofDescriptor* oneof = from.real_containing_oneof())
      field.oneof = oneof->index();
    if (from.message_type() != nullptr) field.message = declare(from.message_type());
    if (from.enum_type() != nullptr) field.enumeration = lower_enum(*from.enum_type());
    field.always_shown = !from.is_extension() && !field.required &&
                         from.containing_oneof() == nullptr &&
                         (field.repeated || field.message == nullptr);
    if (from.is_extension()) {
      field.name = field.camel_name = "[" + std::string(from.full_name()) + "]";
    } else {
      field.name = from.name();
      field.camel_name = from.json_name();
    }
    field.label = json_string(field.name) + ':';
    field.default_json = default_json(from, field);
    if (field.type == ProtoType::String && !field.repeated) {
      field.default_text = from.default_value_string();
    }
    return field;
  }

  const Enum* lower_enum(const pb::EnumDescriptor& from) {
    Enum*& made = enums_[&from];
    if (made != nullptr) return made;
    made = &plan_.enums.emplace_back();
    made->name = from.full_name();
    made->first = from.value(0)->number();
    made->closed = from.is_closed();
    made->is_null = made->name == "google.protobuf.NullValue";
    for (int i = 0; i < from.value_count(); ++i) {
      const pb::EnumValueDescriptor& value = *from.value(i);
      const auto place =
          std::ranges::upper_bound(made->symbols, value.number(), {}, &Enum::Symbol::number);
      made->symbols.insert(place, {value.number(), std::string(value.name()),
                                   made->is_null ? "null" : json_string(value.name())});
    }
    return made;
  }

  ProtoPlan& plan_;
  Entries entries_;
  std::map<const pb::Descriptor*, ProtoMessage*> messages_;
  std::map<const pb::EnumDescriptor*, Enum*> enums_;
  std::vector<const pb::Descriptor*> unfilled_;
};

}  // namespace

std::shared_ptr<const ProtoPlan> lower(const pb::FileDescriptor& root,
                                       std::span<const pb::FileDescriptor* const> files,
                                       Entries entries) {
  auto plan = std::make_shared<ProtoPlan>();
  Lowering lowering(*plan, entries);
  for (const pb::FileDescriptor* file : files) {
    for (int i = 0; i < file->message_type_count(); ++i) {
      const ProtoMessage* message = lowering.declare(file->message_type(i));
      if (file == &root) plan->top.push_back(message);
    }
  }
  lowering.fill();
  plan->finish();
  return plan;
}

}  // namespace sluice::protobuf
