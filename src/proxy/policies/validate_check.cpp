#include "proxy/policies/validate_check.h"

#include <algorithm>

#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "base/json/parser.h"
#include "formats/avro/avro.h"
#include "formats/jsonschema/validate.h"
#include "formats/protobuf/proto.h"
#include "formats/schema/document.h"
#include "formats/serde/catalog.h"

namespace sluice::proxy {
namespace {

/// The size of the `.name`, `[2]` or `["a name"]` that `path` starts with. Zero if there is none.
std::size_t first_step(std::string_view path) {
  if (path.starts_with('.')) return std::min(path.find_first_of(".[:", 1), path.size());
  if (!path.starts_with('[')) return 0;
  bool quoted = false;
  for (std::size_t at = 1; at < path.size(); ++at) {
    if (path[at] == ']' && !quoted) return at + 1;
    if (path[at] == '"') quoted = !quoted;
    if (path[at] == '\\') ++at;
  }
  return path.size();
}

/// `reason` starts with a path. A member's name there that `schema` lacks is the record's content,
/// such as a map's key, and becomes a star.
std::string without_own_names(std::string_view reason, std::string_view schema) {
  std::string told(reason.substr(0, 1));
  reason.remove_prefix(told.size());
  while (const std::size_t size = first_step(reason)) {
    const std::string_view step = reason.substr(0, size);
    const std::string name = step.starts_with('.') ? formatted("\"{}\"", step.substr(1))
                                                   : std::string(step.substr(1, size - 2));
    told += !name.starts_with('"') || schema.contains(name) ? step : ".*";
    reason.remove_prefix(size);
  }
  return told.append(reason);
}

class JsonFormat final : public RequiredFormat {
 public:
  /// Without a plan, any JSON will do. `texts` are those of the plan's schemas.
  JsonFormat(std::unique_ptr<const jsonschema::ValidationPlan> plan, std::string texts)
      : plan_(std::move(plan)), texts_(std::move(texts)) {}

  [[nodiscard]] std::unique_ptr<FormatValidator> check() const override {
    return std::make_unique<Own>(*this);
  }

 private:
  class Own final : public FormatValidator {
   public:
    explicit Own(const JsonFormat& format) : format_(format) {}

    Result<> run(Bytes bytes) override {
      if (bytes.starts_with(utf8_mark))
        return fail(Fault::Invalid, "not valid JSON: it starts with a byte order mark");
      const json::Node root = SLUICE_TRY(schema::parse_document(bytes, parser_));
      if (!format_.plan_) return {};
      const Result<> valid = jsonschema::validate(*format_.plan_, root);
      if (valid) return {};
      return fail(Fault::Invalid, "{}", without_own_names(valid.error().message, format_.texts_));
    }

   private:
    const JsonFormat& format_;
    json::Parser parser_;
  };

  const std::unique_ptr<const jsonschema::ValidationPlan> plan_;
  const std::string texts_;
};

/// Avro or Protobuf. Whatever a reader would remark on, such as bytes left over, is invalid.
class BinaryFormat final : public RequiredFormat {
 public:
  explicit BinaryFormat(schema::CodecPtr codec) : codec_(std::move(codec)) {}

  [[nodiscard]] std::unique_ptr<FormatValidator> check() const override {
    return std::make_unique<Own>(*codec_);
  }

 private:
  class Own final : public FormatValidator {
   public:
    explicit Own(const schema::Codec& codec)
        : decoder_(codec.decoder({}, json::Projection::whole())) {}

    Result<> run(Bytes bytes) override {
      text_.truncate();
      note_.clear();
      const bool fits = decoder_->decode(bytes, text_, note_);
      if (fits && note_.empty()) return {};
      return fail(Fault::Invalid, "{}{}", fits ? "it does not fit the schema exactly: " : "",
                  note_);
    }

   private:
    const std::unique_ptr<schema::Decoder> decoder_;
    schema::Writer text_;
    std::string note_;
  };

  const schema::CodecPtr codec_;
};

FormatPtr binary_format(schema::CodecPtr codec) {
  return std::make_shared<BinaryFormat>(std::move(codec));
}

Result<FormatPtr> json_schema_format(const schema::SchemaSource& schema,
                                     std::span<const schema::SchemaSource> references) {
  auto plan = SLUICE_TRY(jsonschema::make_plan(schema, references));
  // A rule that is passed over would let through what the schema forbids.
  if (!plan->warnings.empty())
    return fail(Fault::Unsupported, "{} cannot be enforced in full: {}", schema.name,
                plan->warnings.front());
  std::string texts = schema.text;
  for (const schema::SchemaSource& reference : references) texts += reference.text;
  return std::make_shared<JsonFormat>(std::move(plan), std::move(texts));
}

}  // namespace

FormatPtr json_format() { return std::make_shared<JsonFormat>(nullptr, ""); }

Result<FormatPtr> file_format(const std::string& file,
                              const std::vector<std::string>& proto_paths) {
  const std::string name = ascii_lower(file);
  if (name.ends_with(".json"))
    return json_schema_format({.name = file, .text = SLUICE_TRY(read_text_file(file))}, {});
  if (!name.ends_with(".avsc") && !name.ends_with(".proto") && !name.contains(".proto:")) {
    return fail(
        Fault::Invalid,
        "name a FILE.avsc, a FILE.proto, a FILE.proto:Message, or a JSON Schema's FILE.json");
  }
  return serde::compile_schema_file({.value = {.schema = file}, .proto_paths = proto_paths},
                                    serde::Side::Value)
      .transform(binary_format);
}

Result<FormatPtr> registered_format(const registry::RegisteredSchema& schema,
                                    std::span<const schema::SchemaSource> references) {
  const schema::SchemaSource source{.name = "schema", .text = schema.text};
  if (schema.type == registry::SchemaType::Json) return json_schema_format(source, references);
  const bool is_avro = schema.type == registry::SchemaType::Avro;
  return (is_avro ? avro::compile_framed(source, references)
                  : protobuf::compile_indexed(source, references))
      .transform(binary_format);
}

}  // namespace sluice::proxy
