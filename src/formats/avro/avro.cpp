#include "formats/avro/avro.h"

#include <set>
#include <utility>

#include "formats/avro/concealer.h"
#include "formats/avro/decoder.h"
#include "formats/avro/encoder.h"
#include "formats/avro/logical.h"
#include "formats/avro/schema.h"
#include "formats/avro/shape.h"
#include "formats/avro/unsized.h"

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

class AvroCodec final : public schema::ShapedCodec,
                        public schema::Concealing,
                        public schema::ClosedCodec {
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

  [[nodiscard]] std::vector<schema::UnknownMember> strangers(json::Node value) const override {
    return strangers_in(*schema_->root, value);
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

}  // namespace

Result<schema::CodecPtr> compile(const schema::SchemaSource& schema,
                                 std::span<const schema::SchemaSource> references) {
  return std::make_shared<const AvroCodec>(SLUICE_TRY(parse_schema(schema, references)));
}

Result<schema::CodecPtr> compile_framed(const schema::SchemaSource& schema,
                                        std::span<const schema::SchemaSource> references) {
  const SchemaPtr parsed = SLUICE_TRY(parse_schema(schema, references));
  const schema::CodecPtr sized = std::make_shared<const AvroCodec>(parsed);
  return parsed->root->kind == AvroKind::Bytes ? without_length(sized) : sized;
}

}  // namespace sluice::avro
