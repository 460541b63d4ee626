#include "formats/jsonschema/jsonschema.h"

#include <algorithm>
#include <utility>

#include "base/json/parser.h"
#include "base/json/simd.h"
#include "base/json/write.h"
#include "formats/jsonschema/concealer.h"
#include "formats/jsonschema/plan.h"
#include "formats/jsonschema/shape.h"
#include "formats/jsonschema/validate.h"
#include "formats/schema/document.h"

namespace sluice::jsonschema {
namespace {

class JsonDecoder final : public schema::Decoder {
 public:
  bool decode(Bytes bytes, schema::Writer& out, std::string& note) override {
    const Result<json::Node> root = schema::parse_document(bytes, parser_);
    if (!root) {
      note = root.error().message;
      return false;
    }
    // A string's node has lost its escapes.
    const std::string_view text =
        root->kind() == json::Kind::String ? bytes.substr(bytes.find('"')) : root->text();
    compact_.clear();
    json::append_minified(compact_, text);
    out.raw(compact_);
    return true;
  }

 private:
  json::Parser parser_;
  std::string compact_;
};

class JsonCodec final : public schema::Codec {
 public:
  /// Without a plan, everything fits.
  explicit JsonCodec(std::unique_ptr<const ValidationPlan> plan) : plan_(std::move(plan)) {}

  [[nodiscard]] std::unique_ptr<schema::Decoder> decoder(schema::Style,
                                                         const json::Projection&) const override {
    return std::make_unique<JsonDecoder>();
  }

  Result<> encode(json::Node value, std::string& out, schema::Warnings& warnings) const override {
    if (plan_) {
      SLUICE_TRY(validate(*plan_, value));
      for (const std::string& warning : plan_->warnings) {
        if (!std::ranges::contains(warnings, warning)) warnings.push_back(warning);
      }
    }
    json::append_compact(out, value);
    return {};
  }

  /// The bytes may write any character as an escape, so they need not hold a string as it is.
  [[nodiscard]] std::optional<schema::Vocabulary> vocabulary() const override {
    return std::nullopt;
  }

  [[nodiscard]] std::unique_ptr<schema::JsonConcealer> json_concealer() const override {
    return make_concealer(plan_.get());
  }

  [[nodiscard]] schema::Shape shape() const override {
    return plan_ ? shape_of(plan_->schemas.front()) : shape_of(Subschema());
  }

 private:
  std::unique_ptr<const ValidationPlan> plan_;
};

}  // namespace

Result<schema::CodecPtr> compile(const schema::SchemaSource& schema,
                                 std::span<const schema::SchemaSource> references) {
  return std::make_shared<const JsonCodec>(SLUICE_TRY(make_plan(schema, references)));
}

const schema::CodecPtr& any_json() {
  static const schema::CodecPtr codec = std::make_shared<const JsonCodec>(nullptr);
  return codec;
}

}  // namespace sluice::jsonschema
