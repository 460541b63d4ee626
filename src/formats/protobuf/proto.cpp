#include "formats/protobuf/proto.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>

#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "base/text/utf8.h"
#include "formats/protobuf/concealer.h"
#include "formats/protobuf/decoder.h"
#include "formats/protobuf/encoder.h"
#include "formats/protobuf/indexes.h"
#include "formats/protobuf/output.h"
#include "formats/protobuf/schema.h"
#include "formats/protobuf/well_known.h"
#include "formats/schema/document.h"
#include "formats/schema/shape.h"
#include "kafka/protocol/varint.h"

namespace sluice::protobuf {
namespace {

namespace fs = std::filesystem;

/// One of a file's own types, and the message indexes that lead to it.
struct Indexed {
  const ProtoMessage* type;
  std::vector<std::size_t> indexes;
};

/// Where writers differ, the indexes are those of Confluent's Java library.
void list_types(const ProtoMessage& type, std::size_t index, std::vector<std::size_t> path,
                std::vector<Indexed>& found) {
  path.push_back(index);
  found.push_back({&type, path});
  for (const Nested& inner : type.nested) list_types(*inner.type, inner.least_index, path, found);
}

/// The message types that the file itself defines, in its order. Never empty.
std::vector<Indexed> own_types(const ProtoPlan& plan) {
  std::vector<Indexed> found;
  for (std::size_t i = 0; i < plan.top.size(); ++i) list_types(*plan.top[i], i, {}, found);
  return found;
}

std::string stored_indexes(const std::vector<std::size_t>& indexes) {
  if (indexes == std::vector<std::size_t>{0}) return {'\0'};
  std::string out;
  append_varint(out, wire::zigzag(std::ssize(indexes)));
  for (const std::size_t index : indexes) {
    append_varint(out, wire::zigzag(static_cast<std::int64_t>(index)));
  }
  return out;
}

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

/// For numbers that are written as strings.
constexpr std::string_view integer_alphabet = "0123456789-";

struct Gathered {
  void add(const ProtoMessage& type, const ProtoField& field) {
    const bool named = type.form == JsonForm::Object || type.form == JsonForm::Timestamp ||
                       type.form == JsonForm::Duration;
    if (named && !type.is_entry) words.insert(field.name);
    if (std::string spare; !field.default_text.empty()) {
      words.emplace(text::as_utf8(field.default_text, spare));
    }
    if (field.enumeration != nullptr && !field.enumeration->is_null) {
      for (const Enum::Symbol& symbol : field.enumeration->symbols) {
        if (field.enumeration->find(symbol.number) == &symbol) words.insert(symbol.name);
      }
    }
    if (field.type == ProtoType::Bytes) alphabets.emplace(schema::base64_alphabet);
    const bool is_key = type.is_entry && field.index == 0;
    if (is_key && field.type == ProtoType::Bool) {
      words.insert({"true", "false"});
    } else if (is_long(field.type) || (is_key && field.type != ProtoType::String)) {
      alphabets.emplace(integer_alphabet);
    }
  }

  std::set<std::string> words;
  std::set<std::string> alphabets;
};

/// What decoding any of `types` can write. Nothing when that includes a `FieldMask`, whose text is
/// neither in the bytes nor from a short list.
std::optional<schema::Vocabulary> vocabulary_of(const ProtoPlan& plan,
                                                std::vector<const ProtoMessage*> types) {
  Gathered all;
  std::set<const ProtoMessage*> seen;
  while (!types.empty()) {
    const ProtoMessage& type = *types.back();
    types.pop_back();
    if (!seen.insert(&type).second) continue;
    if (type.form == JsonForm::FieldMask) return std::nullopt;
    if (type.form == JsonForm::Timestamp) all.alphabets.emplace(timestamp_alphabet);
    if (type.form == JsonForm::Duration) all.alphabets.emplace(duration_alphabet);
    if (type.form == JsonForm::Any) {
      all.words.insert({"@type", "value"});
      for (const auto& [name, content] : plan.by_name) types.push_back(content);
    }
    for (const ProtoField& field : type.fields) {
      all.add(type, field);
      if (field.message != nullptr) types.push_back(field.message);
    }
  }
  return schema::Vocabulary{.words = {all.words.begin(), all.words.end()},
                            .alphabets = {all.alphabets.begin(), all.alphabets.end()}};
}

class Codec final : public schema::Codec, public schema::ClosedCodec {
 public:
  /// The codec writes `type`. With no `indexes`, messages are bare, and it reads only `type`.
  Codec(std::shared_ptr<const ProtoPlan> plan, const ProtoMessage& type, std::string indexes = {})
      : plan_(std::move(plan)), type_(type), indexes_(std::move(indexes)) {}

  [[nodiscard]] std::unique_ptr<schema::Decoder> decoder(
      schema::Style /*style*/, const json::Projection& projection) const override {
    return make_decoder(plan_, indexes_.empty() ? &type_ : nullptr, projection);
  }

  [[nodiscard]] std::unique_ptr<schema::Concealer> concealer() const override {
    return make_concealer(plan_, indexes_.empty() ? &type_ : nullptr);
  }

  [[nodiscard]] std::optional<Bytes> empty_message(Bytes data) const override {
    if (indexes_.empty()) return Bytes("");
    // The message indexes are a count, and that many numbers.
    const char* at = std::to_address(data.begin());
    const char* const end = std::to_address(data.end());
    std::uint64_t number = 0;
    std::int64_t left = wire::read_varint(at, end, number) ? wire::unzigzag(number) : 0;
    while (left > 0 && wire::read_varint(at, end, number)) --left;
    return Bytes(std::to_address(data.begin()), at);
  }

  Result<> encode(json::Node value, std::string& out,
                  schema::Warnings& /*warnings*/) const override {
    std::string bytes = indexes_;
    SLUICE_TRY(encode_message(*plan_, type_, value, bytes));
    if (!indexes_.empty()) {
      const Reached reached = follow_indexes(*plan_, bytes);
      if (reached.rival != nullptr) {
        return fail(schema::at_path(
            "$", {Fault::Invalid,
                  formatted("{}; register {} as a top-level type", reached.flaw(), type_.name)}));
      }
    }
    out += bytes;
    return {};
  }

  [[nodiscard]] const schema::ClosedCodec* as_closed() const override { return this; }

  [[nodiscard]] std::vector<schema::UnknownMember> unknown_members(
      json::Node value) const override {
    return unknown_members_in(*plan_, type_, value);
  }

  [[nodiscard]] std::optional<schema::Vocabulary> vocabulary() const override {
    return vocabulary_of(*plan_, readable_types());
  }

  [[nodiscard]] Shape shape() const override { return Builder::build(readable_types(), node_of); }

 private:
  /// The type that the codec writes is first.
  [[nodiscard]] std::vector<const ProtoMessage*> readable_types() const {
    std::vector<const ProtoMessage*> types{&type_};
    if (!indexes_.empty()) {
      for (const Indexed& own : own_types(*plan_)) types.push_back(own.type);
    }
    return types;
  }

  std::shared_ptr<const ProtoPlan> plan_;
  const ProtoMessage& type_;
  std::string indexes_;
};

bool is_named_after(std::string_view subject, const std::string& type) {
  return subject == type || (subject.ends_with('-' + type) && type != "key" && type != "value");
}

/// The type with the full name `name`, or the only one of the file's own whose name ends so.
Result<const ProtoMessage*> choose_type(const ProtoPlan& plan, std::string_view name,
                                        const std::string& path) {
  if (name.empty()) return plan.top.front();
  if (name.starts_with('.')) name.remove_prefix(1);
  if (const auto exact = plan.by_name.find(name); exact != plan.by_name.end()) return exact->second;
  std::vector<std::string> all;
  std::vector<std::string> fitting;
  for (const Indexed& own : own_types(plan)) {
    all.push_back(own.type->name);
    if (all.back().ends_with(formatted(".{}", name))) fitting.push_back(all.back());
  }
  if (fitting.empty()) {
    return fail(Fault::Invalid, "{} has no message type {}; it has {}", path, name,
                join(all, ", "));
  }
  // An outer type is meant ahead of a nested one of the same name.
  const std::string& shortest = *std::ranges::min_element(fitting, {}, &std::string::size);
  const ProtoMessage* type = plan.by_name.find(shortest)->second;
  if (fitting.size() == 1 || std::ranges::contains(plan.top, type)) return type;
  return fail(Fault::Invalid, "{} has several message types called {}: {}", path, name,
              join(fitting, ", "));
}

std::vector<fs::path> import_folders(const std::string& path,
                                     std::span<const std::string> folders) {
  std::vector<fs::path> all(folders.begin(), folders.end());
  std::error_code ignored;
  for (fs::path at = fs::absolute(path, ignored).lexically_normal(); at.has_relative_path();) {
    at = at.parent_path();
    all.push_back(at);
  }
  return all;
}

}  // namespace

Result<schema::CodecPtr> compile_indexed(const schema::SchemaSource& schema,
                                         std::span<const schema::SchemaSource> references,
                                         std::string_view subject) {
  const auto find = [&](const std::string& name) -> Result<std::optional<schema::SchemaSource>> {
    const auto found = std::ranges::find(references, name, &schema::SchemaSource::name);
    return found != references.end() ? std::optional(*found) : std::nullopt;
  };
  auto plan = SLUICE_TRY(load_schema(schema, {find, "is not among the schema's references"}));
  const std::vector<Indexed> types = own_types(*plan);
  const auto named = std::ranges::find_if(
      types, [&](const Indexed& own) { return is_named_after(subject, own.type->name); });
  const Indexed& written = named != types.end() ? *named : types.front();
  return std::make_shared<Codec>(std::move(plan), *written.type, stored_indexes(written.indexes));
}

Result<schema::CodecPtr> compile_file(const std::string& path, std::string_view message,
                                      std::span<const std::string> folders,
                                      const std::function<void(std::string_view)>& saw) {
  const std::vector<fs::path> places = import_folders(path, folders);
  const auto find = [&](const std::string& name) -> Result<std::optional<schema::SchemaSource>> {
    for (const fs::path& folder : places) {
      const std::string file = (folder / name).string();
      if (std::error_code ignored; !fs::is_regular_file(file, ignored)) continue;
      std::string text = SLUICE_TRY(read_text_file(file));
      if (saw) saw(text);
      return schema::SchemaSource{file, std::move(text)};
    }
    return std::nullopt;
  };
  const std::string text = SLUICE_TRY(read_text_file(path));
  if (saw) saw(text);
  auto plan = SLUICE_TRY(
      load_schema({path, text},
                  {find, "was not found; name the folder that it starts from with --proto-path"}));
  const ProtoMessage& type = *SLUICE_TRY(choose_type(*plan, message, path));
  return std::make_shared<Codec>(std::move(plan), type);
}

}  // namespace sluice::protobuf
