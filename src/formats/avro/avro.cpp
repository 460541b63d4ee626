#include "formats/avro/avro.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/json/write.h"
#include "formats/avro/binary.h"
#include "formats/avro/concealer.h"
#include "formats/avro/decoder.h"
#include "formats/avro/encoder.h"
#include "formats/avro/logical.h"
#include "formats/avro/plan.h"
#include "formats/avro/schema.h"
#include "formats/schema/shape.h"

namespace sluice::avro {
namespace {

using schema::Shape;
using Builder = schema::ShapeBuilder<const AvroType*>;

/// The JSON of a value of each primitive type, in the order of `AvroKind`.
constexpr const char* primitive_examples[] = {"null", "false", "0",     "0",
                                              "0.0",  "0.0",   R"("")", R"("")"};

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
    default:
      return Shape::scalar({primitive_examples[std::to_underlying(type->kind)]});
  }
  Shape::Node node{.kind = Shape::Kind::Object};
  for (const AvroField& field : type->fields) {
    node.members.push_back({std::string(field.name), builder.id_of(field.type), !field.preset});
  }
  return node;
}

/// Bytes and fixed need no entry: their ASCII is stored as it shows, and their other bytes show as
/// characters that are not ASCII in any case.
schema::Vocabulary vocabulary_of(const AvroType& root) {
  std::set<std::string_view> words;
  std::set<std::string_view> alphabets;
  std::set<const AvroType*> seen;
  for (std::vector<const AvroType*> waiting = {&root}; !waiting.empty();) {
    const AvroType& type = *waiting.back();
    waiting.pop_back();
    if (!seen.insert(&type).second) continue;
    words.insert(type.symbols.begin(), type.symbols.end());
    if (!alphabet_of(type).empty()) alphabets.insert(alphabet_of(type));
    waiting.insert(waiting.end(), type.inner.begin(), type.inner.end());
    for (const AvroField& field : type.fields) {
      words.insert(field.name);
      waiting.push_back(field.type);
    }
  }
  return {{words.begin(), words.end()}, {alphabets.begin(), alphabets.end()}};
}

class AvroCodec : public schema::Codec, public schema::ClosedCodec {
 public:
  explicit AvroCodec(SchemaPtr schema) : schema_(std::move(schema)) {}

  [[nodiscard]] std::unique_ptr<schema::Decoder> decoder(
      schema::Style style, const json::Projection& projection) const override {
    return make_decoder(schema_, style, projection);
  }

  Result<> encode(json::Node value, std::string& out, schema::Warnings& warnings) const override {
    return avro::encode(*schema_->root, value, out, warnings);
  }

  [[nodiscard]] const schema::ClosedCodec* as_closed() const override { return this; }

  [[nodiscard]] std::vector<schema::UnknownMember> unknown_members(
      json::Node value) const override {
    return unknown_members_in(*schema_->root, value);
  }

  [[nodiscard]] std::optional<schema::Vocabulary> vocabulary() const override {
    return vocabulary_of(*schema_->root);
  }

  [[nodiscard]] std::string text_between_values() const override {
    return make_plan(*schema_->root, {}, json::Projection::of_values())->between_values;
  }

  [[nodiscard]] Shape shape() const override {
    return Builder::build({schema_->root}, describe_shape);
  }

  [[nodiscard]] std::unique_ptr<schema::Concealer> concealer() const override {
    return make_concealer(schema_);
  }

 private:
  SchemaPtr schema_;
};

/// Reads a `bytes` value that is stored without its length.
class UnsizedDecoder final : public schema::Decoder {
 public:
  explicit UnsizedDecoder(std::unique_ptr<schema::Decoder> sized) : sized_(std::move(sized)) {}

  bool decode(Bytes bytes, schema::Writer& out, std::string& note) override {
    with_length_.clear();
    append_bytes(with_length_, bytes);
    return sized_->decode(with_length_, out, note);
  }

 private:
  std::unique_ptr<schema::Decoder> sized_;
  std::string with_length_;
};

/// The codec of the schema `bytes`, for data that has no length in front. It needs no concealer of
/// its own: a `bytes` value has no fields, so Avro's finds all data `Unfit`.
class UnsizedCodec final : public AvroCodec {
 public:
  using AvroCodec::AvroCodec;

  [[nodiscard]] std::unique_ptr<schema::Decoder> decoder(
      schema::Style style, const json::Projection& projection) const override {
    return std::make_unique<UnsizedDecoder>(AvroCodec::decoder(style, projection));
  }

  Result<> encode(json::Node value, std::string& out, schema::Warnings& warnings) const override {
    const std::size_t start = out.size();
    SLUICE_TRY(AvroCodec::encode(value, out, warnings));
    const char* at = out.data() + start;
    std::int64_t length = 0;
    read_long(at, out.data() + out.size(), length);
    out.erase(start, static_cast<std::size_t>(at - out.data()) - start);
    return {};
  }

  [[nodiscard]] const schema::ClosedCodec* as_closed() const override { return nullptr; }
};

}  // namespace

Result<schema::CodecPtr> compile(const schema::SchemaSource& schema,
                                 std::span<const schema::SchemaSource> references) {
  return std::make_shared<const AvroCodec>(SLUICE_TRY(parse_schema(schema, references)));
}

Result<schema::CodecPtr> compile_framed(const schema::SchemaSource& schema,
                                        std::span<const schema::SchemaSource> references) {
  const SchemaPtr parsed = SLUICE_TRY(parse_schema(schema, references));
  if (parsed->root->kind == AvroKind::Bytes) return std::make_shared<const UnsizedCodec>(parsed);
  return std::make_shared<const AvroCodec>(parsed);
}

}  // namespace sluice::avro
