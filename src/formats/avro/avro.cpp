#include "formats/avro/avro.h"

#include <set>
#include <utility>

#include "formats/avro/binary.h"
#include "formats/avro/concealer.h"
#include "formats/avro/decoder.h"
#include "formats/avro/encoder.h"
#include "formats/avro/logical.h"
#include "formats/avro/schema.h"
#include "formats/avro/shape.h"

namespace sluice::avro {
namespace {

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

  [[nodiscard]] schema::Shape shape() const override { return shape_of(*schema_->root); }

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
