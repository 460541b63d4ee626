#include "jsonschema/jsonschema.h"

#include <algorithm>
#include <utility>

#include "codec/document.h"
#include "json/parser.h"
#include "json/simd.h"
#include "json/write.h"
#include "jsonschema/concealer.h"
#include "jsonschema/plan.h"
#include "jsonschema/shape.h"
#include "jsonschema/validate.h"

namespace sluice::jsonschema {
namespace {

class JsonDecoder final : public codec::Decoder {
 public:
  bool decode(Bytes bytes, codec::Writer& out, std::string& note) override {
    const Result<json::Node> root = codec::parse_document(bytes, parser_);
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

class JsonCodec final : public codec::ShapedCodec, public Planned {
 public:
  /// Without a plan, everything fits.
  explicit JsonCodec(std::unique_ptr<const Plan> plan) : plan_(std::move(plan)) {}

  [[nodiscard]] std::unique_ptr<codec::Decoder> decoder(codec::Style,
                                                        const json::Projection&) const override {
    return std::make_unique<JsonDecoder>();
  }

  Result<> encode(json::Node value, std::string& out, codec::Warnings& warnings) const override {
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
  [[nodiscard]] std::optional<codec::Vocabulary> vocabulary() const override {
    return std::nullopt;
  }

  [[nodiscard]] const Plan* plan() const override { return plan_.get(); }

  [[nodiscard]] codec::Shape shape() const override {
    return plan_ ? shape_of(plan_->schemas.front()) : shape_of(Schema());
  }

 private:
  std::unique_ptr<const Plan> plan_;
};

}  // namespace

Result<codec::CodecPtr> compile(const codec::Source& schema,
                                std::span<const codec::Source> references) {
  return std::make_shared<const JsonCodec>(SLUICE_TRY(make_plan(schema, references)));
}

const codec::CodecPtr& any_json() {
  static const codec::CodecPtr codec = std::make_shared<const JsonCodec>(nullptr);
  return codec;
}

}  // namespace sluice::jsonschema
